#pragma once

#include <google/protobuf/descriptor.h>

#include <string_view>
#include <vector>

namespace mayfly::detail {

inline constexpr std::string_view descriptor_file = "google/protobuf/descriptor.proto";
inline constexpr std::string_view options_file = "mayfly/options.proto";
inline constexpr std::string_view standard_file = "mayfly/standard.proto";
inline constexpr std::string_view wrappers_file = "google/protobuf/wrappers.proto";

/// These files declare only options, so a schema leaves them out.
constexpr bool is_options_file(std::string_view name) { return name == descriptor_file || name == options_file; }

/// The files of a serialised FileDescriptorSet, validated and linked in a private DescriptorPool.
class DescriptorSet {
 public:
  /// Each file must come after its imports, as protoc writes them. Throws SchemaError.
  explicit DescriptorSet(std::string_view bytes);

  [[nodiscard]] const std::vector<const google::protobuf::FileDescriptor*>& files() const { return files_; }
  [[nodiscard]] const google::protobuf::DescriptorPool& pool() const { return pool_; }

 private:
  google::protobuf::DescriptorPool pool_;
  std::vector<const google::protobuf::FileDescriptor*> files_;
};

/// Nested messages follow their parent. Map entries are left out.
std::vector<const google::protobuf::Descriptor*> messages_of(const google::protobuf::FileDescriptor& file);

std::vector<const google::protobuf::MethodDescriptor*> methods_of(const google::protobuf::FileDescriptor& file);

/// `files` and their transitive imports, with each file after its imports. Options files are left out.
std::vector<const google::protobuf::FileDescriptor*> with_imports(
    const std::vector<const google::protobuf::FileDescriptor*>& files);

}  // namespace mayfly::detail
