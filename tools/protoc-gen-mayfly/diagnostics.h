#pragma once

#include <string>
#include <vector>

#include "names.h"
#include "schema/schema_error.h"

namespace mayfly::generator {

/// "file:line:column: ", for the part of a file that `path` selects in its FileDescriptorProto.
std::string locate(const FileDescriptor& file, const std::vector<int>& path);

/// "file:line:column: cause", as editors expect it.
std::string explain(const detail::SchemaError& error, const google::protobuf::DescriptorPool& pool);

}  // namespace mayfly::generator
