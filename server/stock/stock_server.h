#pragma once

#include <string>

#include "json/schema_files.h"
#include "mayfly/server.h"

namespace mayfly::stock {

Result<Schema> schema_from(const detail::SchemaFiles& files);

}  // namespace mayfly::stock
