#include "diagnostics.h"

#include <google/protobuf/descriptor.pb.h>

#include <tuple>

namespace mayfly::generator {
namespace {

using google::protobuf::FileDescriptorProto;
using google::protobuf::SourceLocation;

std::string format(const FileDescriptor& file, const SourceLocation& location) {
  return std::string(file.name()) + ":" + std::to_string(location.start_line + 1) + ":" +
         std::to_string(location.start_column + 1) + ": ";
}

std::string locate_declaration(const FileDescriptor& file, const std::string& name) {
  const google::protobuf::DescriptorPool& pool = *file.pool();
  SourceLocation location{};
  const auto look_at = [&](const auto* declaration) {
    if (declaration != nullptr) std::ignore = declaration->GetSourceLocation(&location);
  };
  look_at(pool.FindMessageTypeByName(name));
  look_at(pool.FindFieldByName(name));
  look_at(pool.FindOneofByName(name));
  look_at(pool.FindEnumTypeByName(name));
  look_at(pool.FindEnumValueByName(name));
  look_at(pool.FindMethodByName(name));
  return format(file, location);
}

}  // namespace

std::string locate(const FileDescriptor& file, const std::vector<int>& path) {
  SourceLocation location{};
  std::ignore = file.GetSourceLocation(path, &location);
  return format(file, location);
}

std::string explain(const detail::SchemaError& error, const google::protobuf::DescriptorPool& pool) {
  const FileDescriptor* file = pool.FindFileByName(error.file());
  if (file == nullptr) return error.what();
  if (error.declaration().empty()) return locate(*file, {FileDescriptorProto::kSyntaxFieldNumber}) + error.what();
  return locate_declaration(*file, error.declaration()) + error.what();
}

}  // namespace mayfly::generator
