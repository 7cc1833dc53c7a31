#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "json.h"
#include "mayfly/core/result.h"
#include "schema/model.h"
#include "type_names.h"

namespace mayfly::detail {

class JsonMapping;

/// An entity's components as Protobuf bytes, by id.
using ComponentBytes = std::map<std::uint32_t, std::string>;

/// Converts between JSON and the Protobuf bytes of one schema's messages.
///
/// The JSON is Protobuf's mapping, except that components go by name: an EntityTemplate is written like an entity of a
/// world file, and a name is read wherever standard.proto has a component's or a command's id.
class JsonCodec {
 public:
  explicit JsonCodec(std::shared_ptr<const SchemaModel> model);
  JsonCodec(const JsonCodec&) = delete;
  JsonCodec& operator=(const JsonCodec&) = delete;
  ~JsonCodec();

  [[nodiscard]] const SchemaModel& model() const { return *model_; }
  [[nodiscard]] const TypeNames& names() const { return names_; }

  // These throw JsonError, placed at the field at fault.
  /// Skips the members of `value` whose keys are in `ignored`.
  [[nodiscard]] std::string read(const MessageType& type, const Json& value, JsonKeys ignored = {}) const;
  /// Also refuses a number that its precision would turn into another, such as NaN.
  [[nodiscard]] std::string read(const ComponentType& type, const Json& value) const;
  /// `components` is an object with a member for each.
  [[nodiscard]] ComponentBytes read_components(const Json& components) const;

  /// The numbers of the fields that `value` names, once it has been read.
  [[nodiscard]] std::vector<std::uint32_t> named_fields(const MessageType& type, const Json& value) const;

  /// Fails for malformed bytes, and for a value that JSON has no form for, such as a time past the year 9999.
  [[nodiscard]] Result<Json> write(const MessageType& type, std::string_view bytes) const;
  /// Also shows plain messages that are absent, since in a component that is the same as default.
  [[nodiscard]] Result<Json> write(const ComponentType& type, std::string_view bytes) const;

 private:
  std::shared_ptr<const SchemaModel> model_;
  TypeNames names_;
  std::unique_ptr<const JsonMapping> mapping_;
};

}  // namespace mayfly::detail
