#pragma once

// The optional 2D systems of mayfly::gameplay, which run on any peer.

#include "mayfly/common.h"
#include "mayfly/gameplay/collision.h"
#include "mayfly/gameplay/motion.h"
#include "mayfly/gameplay/tween.h"
