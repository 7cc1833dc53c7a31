#pragma once

// Everything that a system needs, on either a client or a server.

#include "mayfly/core/result.h"
#include "mayfly/frame/scene.h"
#include "mayfly/frame/system.h"
#include "mayfly/parents.h"
#include "mayfly/reactive/world.h"
#include "mayfly/schema/codec.h"
#include "mayfly/schema/schema.h"
#include "mayfly/version.h"
