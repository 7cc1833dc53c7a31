#pragma once

#include <google/protobuf/util/type_resolver.h>

#include <memory>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "schema/descriptor_set.h"

namespace mayfly::detail {

/// Protobuf's own JSON mapping, for the messages of one schema.
class JsonMapping {
 public:
  using Descriptor = google::protobuf::Descriptor;

  /// `descriptors` are those of a SchemaModel.
  explicit JsonMapping(std::string_view descriptors);

  /// `name` must be in the schema.
  [[nodiscard]] const Descriptor& message(const std::string& name) const {
    return *set_.pool().FindMessageTypeByName(name);
  }

  [[nodiscard]] Result<std::string> to_bytes(const Descriptor& type, const std::string& json) const;
  /// Uses the field names of the .proto file, and prints default values.
  [[nodiscard]] Result<std::string> to_json(const Descriptor& type, const std::string& bytes) const;

 private:
  DescriptorSet set_;
  std::unique_ptr<google::protobuf::util::TypeResolver> resolver_;
};

/// Whether the message is a well-known type with a special JSON form, such as a string for a Timestamp.
inline bool has_own_form(const google::protobuf::Descriptor& type) {
  return type.well_known_type() != google::protobuf::Descriptor::WELLKNOWNTYPE_UNSPECIFIED;
}

inline constexpr std::string_view template_message = "mayfly.EntityTemplate";

}  // namespace mayfly::detail
