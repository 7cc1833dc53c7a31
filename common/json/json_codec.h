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
/// The JSON follows Protobuf's mapping, with two additions: an EntityTemplate lists its components by name, as a world
/// file does, and a name is accepted wherever standard.proto has a component id or a command id.
class JsonCodec {
 public:
  explicit JsonCodec(std::shared_ptr<const SchemaModel> model);
  JsonCodec(const JsonCodec&) = delete;
  JsonCodec& operator=(const JsonCodec&) = delete;
  ~JsonCodec();

  [[nodiscard]] const SchemaModel& model() const { return *model_; }
  [[nodiscard]] const TypeNames& names() const { return names_; }

  // The read functions throw a JsonError that points at the bad field.

  /// Skips the members of `value` whose keys are in `ignored`.
  [[nodiscard]] std::string read(const MessageType& type, const Json& value, JsonKeys ignored = {}) const;
  /// Also refuses a number that cannot be quantised at the field's precision, such as NaN.
  [[nodiscard]] std::string read(const ComponentType& type, const Json& value) const;
  /// `components` is an object with one member per component.
  [[nodiscard]] ComponentBytes read_components(const Json& components) const;

  /// The numbers of the fields that appear in `value`. Call read() on `value` first.
  [[nodiscard]] std::vector<std::uint32_t> named_fields(const MessageType& type, const Json& value) const;

  /// Fails for malformed bytes, and for a value that JSON cannot express, such as a time after the year 9999.
  [[nodiscard]] Result<Json> write(const MessageType& type, std::string_view bytes) const;
  /// Also prints absent plain message fields, because a component treats them as default values.
  [[nodiscard]] Result<Json> write(const ComponentType& type, std::string_view bytes) const;

 private:
  std::shared_ptr<const SchemaModel> model_;
  TypeNames names_;
  std::unique_ptr<const JsonMapping> mapping_;
};

}  // namespace mayfly::detail
