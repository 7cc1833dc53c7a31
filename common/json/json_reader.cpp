#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "json_codec.h"
#include "json_document.h"
#include "json_mapping.h"
#include "json_scalars.h"
#include "mayfly/schema/codec.h"
#include "mayfly/standard.mayfly.h"
#include "schema/canonical.h"
#include "schema/message_type.h"
#include "schema/quantiser.h"
#include "schema/validate.h"

// Protobuf's parser does the conversion, but its errors have no position, and it accepts bad input such as repeated
// keys. So each value is first checked against its descriptor. If the parser still fails, a second pass parses one
// scalar at a time to find the bad one.
namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// Fields whose values, or map keys, are component ids.
constexpr auto component_id_fields = std::to_array<std::string_view>(
    {"mayfly.Access.components", "mayfly.Constraint.components", "mayfly.InterestQuery.for_writer_of",
     "mayfly.InterestQuery.components", "mayfly.QueryEntitiesRequest.components",
     "mayfly.RemoveComponentsRequest.components", "mayfly.AssignAuthorityRequest.components"});
constexpr std::string_view command_id_field = "mayfly.ComponentAccess.commands";

bool is_name(std::string_view text) { return text.find_first_not_of("0123456789") != std::string_view::npos; }

const FieldDescriptor* find_json_field(const Descriptor& type, const std::string& key) {
  if (const FieldDescriptor* field = type.FindFieldByName(key)) return field;
  for (int index = 0; index < type.field_count(); ++index) {
    if (type.field(index)->json_name() == key) return type.field(index);
  }
  return nullptr;
}

bool leaves_unset(const FieldDescriptor& field, const Json& value) {
  return value.is_null() && (field.is_repeated() || !accepts_null(field));
}

/// False for a template in Protobuf's own form, with ids and base64.
bool is_named_template(const Descriptor& type, const Json& value) {
  const Json* components = type.full_name() == template_message ? find_member(value, "components") : nullptr;
  return components != nullptr && std::ranges::any_of(members_of(*components), is_name, &JsonMember::first);
}

NamedType find_named(const TypeNames& names, const std::string& name, TypeKind kind, JsonPlace place) {
  const Result<NamedType> type = names.find(name, kind);
  if (!type) throw JsonError(place, type.error().message);
  return *type;
}

class Reader {
 public:
  /// `component` is null unless the message is a component.
  Reader(const JsonCodec& codec, const JsonMapping& mapping, const ComponentType* component)
      : codec_(codec), mapping_(mapping), component_(component) {}

  std::string read(const MessageType& type, const Json& value, JsonKeys ignored = {}) {
    const Descriptor& descriptor = mapping_.message(type.name);
    const auto check = [&] {
      if (descriptor.file()->name() == wrappers_file) return checked_scalar(*descriptor.field(0), value);
      return has_own_form(descriptor) ? value : check_message(descriptor, value, ignored);
    };
    const Result<std::string> bytes = mapping_.to_bytes(descriptor, to_text(check()));
    if (!bytes) {
      tries_each_scalar_ = true;
      check();
      throw JsonError(&value, bytes.error().message);
    }
    if (!is_valid(type, *bytes)) throw JsonError(&value, "the value is nested too deeply");
    std::string canonical;
    append_canonical(type, *bytes, canonical);
    return canonical;
  }

 private:
  Json check_message(const Descriptor& type, const Json& value, JsonKeys ignored = {}) {
    if (!value.is_object()) mismatch(value, "an object with the fields of " + std::string(type.full_name()));
    if (is_named_template(type, value)) return read_named_template(type, value);

    JsonMembers checked;
    // The key that set each field and each oneof.
    std::map<const void*, std::string_view> given;
    std::vector<const FieldDescriptor*> null_cases;
    for (const auto& [key, member] : members_of(value)) {
      if (std::ranges::find(ignored, key) != ignored.end()) continue;
      within(key, [&] {
        const FieldDescriptor* field = find_json_field(type, key);
        if (field == nullptr) throw JsonError(&key, "no such field; " + describe_fields(type));
        if (!given.emplace(field, key).second) throw JsonError(&key, "the field appears twice");
        if (leaves_unset(*field, member)) return;
        const auto* oneof = field->real_containing_oneof();
        if (oneof && member.is_null() && field->enum_type()) return null_cases.push_back(field);
        if (oneof && !given.emplace(oneof, key).second)
          throw JsonError(&key, "it shares a oneof with " + std::string(given[oneof]) + ", which is set too");
        path_.push_back(static_cast<std::uint32_t>(field->number()));
        checked.emplace_back(field->name(), check_field(*field, member));
        path_.pop_back();
      });
    }
    // Files may list a oneof's unused cases as null, so null selects a NullValue case only if no other case is set.
    for (const FieldDescriptor* field : null_cases) {
      if (given.emplace(field->real_containing_oneof(), "").second) checked.emplace_back(field->name(), nullptr);
    }
    return object_of(std::move(checked));
  }

  Json check_field(const FieldDescriptor& field, const Json& value) {
    if (field.is_map()) return check_map(field, value);
    if (!field.is_repeated()) return check_value(field, value);
    Json checked = Json::array();
    for (const Json& item : expect_list(value)) {
      checked.push_back(within(subscript(std::to_string(checked.size())), [&] { return check_value(field, item); }));
    }
    return checked;
  }

  Json check_map(const FieldDescriptor& field, const Json& value) {
    if (!value.is_object()) mismatch(value, "an object");
    const Descriptor& entry = *field.message_type();
    JsonMembers checked;
    std::set<std::string> keys;
    for (const auto& [written, member] : members_of(value)) {
      within(subscript(written), [&] {
        const std::optional<std::uint32_t> id = id_for(field, written, &written);
        const std::string key = id ? std::to_string(*id) : checked_key(*entry.map_key(), written);
        check_component_id(field, number_in(key), &written);
        if (!keys.insert(key).second) throw JsonError(&written, "the key appears twice");
        const std::optional<std::uint32_t> outer = std::exchange(keyed_component_, id);
        checked.emplace_back(key, check_value(*entry.map_value(), member));
        keyed_component_ = outer;
      });
    }
    return object_of(std::move(checked));
  }

  Json check_value(const FieldDescriptor& field, const Json& value) {
    const Descriptor* type = field.message_type();
    if (type != nullptr && !has_own_form(*type)) return check_message(*type, value);
    if (value.is_string()) {
      if (const std::optional<std::uint32_t> id = id_for(field, expect_string(value), &value)) return *id;
    }
    Json checked = checked_scalar(field, value);
    check_component_id(field, number_in(value), &value);
    check_precision(value);
    if (tries_each_scalar_) {
      const Json alone{{field.name(), field.is_repeated() ? Json::array({checked}) : checked}};
      if (!mapping_.to_bytes(*field.containing_type(), to_text(alone))) mismatch(value, describe_values(field));
    }
    return checked;
  }

  /// Refuses unknown ids: a typo in an Access would leave the intended component unprotected.
  void check_component_id(const FieldDescriptor& field, double number, JsonPlace place) const {
    const bool could_be_id = number >= 1 && number <= std::numeric_limits<std::uint32_t>::max();
    if (!could_be_id || std::ranges::find(component_id_fields, field.full_name()) == component_id_fields.end()) return;
    const auto id = static_cast<std::uint32_t>(number);
    if (codec_.model().find_component(id) == nullptr)
      throw JsonError(place, "the schema has no component " + std::to_string(id));
  }

  void check_precision(const Json& value) const {
    if (component_ == nullptr) return;
    const auto column = std::ranges::lower_bound(component_->columns, path_, std::less{}, &Column::path);
    if (column == component_->columns.end() || column->path != path_ || column->precision == 0) return;
    if (!(std::abs(number_in(value) / column->precision) <= static_cast<double>(Quantiser::max_steps))) {
      mismatch(value, "a number within 2^52 steps of 0 at the field's precision");
    }
  }

  /// Resolves a component or command name. Empty unless the field holds ids and `text` is a name.
  [[nodiscard]] std::optional<std::uint32_t> id_for(const FieldDescriptor& field, const std::string& text,
                                                    JsonPlace place) const {
    if (!is_name(text)) return std::nullopt;
    if (field.full_name() == command_id_field) {
      const NamedType command = find_named(codec_.names(), text, TypeKind::Command, place);
      if (keyed_component_ && *keyed_component_ != command.component_id) {
        throw JsonError(place, "it is not a command of this component");
      }
      return command.id;
    }
    if (std::ranges::find(component_id_fields, field.full_name()) == component_id_fields.end()) return std::nullopt;
    return find_named(codec_.names(), text, TypeKind::Component, place).component_id;
  }

  [[nodiscard]] Json read_named_template(const Descriptor& type, const Json& value) const {
    expect_object(value, {"components"});
    const EntityTemplate entity{within("components", [&] { return codec_.read_components(value.at("components")); })};
    const Result<std::string> text = mapping_.to_json(type, mayfly::encode(entity).value());
    if (!text) throw JsonError(&value, text.error().message);
    return parse_json(*text).root;
  }

  static std::string subscript(const std::string& key) { return std::string("[").append(key).append("]"); }

  const JsonCodec& codec_;
  const JsonMapping& mapping_;
  const ComponentType* component_;
  /// The field numbers from the root to the current field, as in Column::path.
  std::vector<std::uint32_t> path_;
  /// The component whose Access entry is being read, if the key was a name.
  std::optional<std::uint32_t> keyed_component_;
  bool tries_each_scalar_ = false;
};

}  // namespace

std::string JsonCodec::read(const MessageType& type, const Json& value, JsonKeys ignored) const {
  return Reader(*this, *mapping_, nullptr).read(type, value, ignored);
}

std::string JsonCodec::read(const ComponentType& type, const Json& value) const {
  return Reader(*this, *mapping_, &type).read(*type.message, value);
}

ComponentBytes JsonCodec::read_components(const Json& components) const {
  if (!components.is_object()) mismatch(components, "an object with components by name");
  expect_object(components);
  ComponentBytes result;
  for (const auto& [key, member] : members_of(components)) {
    const std::uint32_t id = find_named(names_, key, TypeKind::Component, &key).component_id;
    result[id] = within(key, [&] { return read(*model_->find_component(id), member); });
  }
  return result;
}

std::vector<std::uint32_t> JsonCodec::named_fields(const MessageType& type, const Json& value) const {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(members_of(value).size());
  for (const auto& [key, member] : members_of(value)) {
    numbers.push_back(static_cast<std::uint32_t>(find_json_field(mapping_->message(type.name), key)->number()));
  }
  return numbers;
}

}  // namespace mayfly::detail
