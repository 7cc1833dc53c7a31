#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "json_codec.h"
#include "json_mapping.h"
#include "json_scalars.h"
#include "schema/canonical.h"
#include "schema/message_type.h"
#include "schema/quantiser.h"
#include "schema/validate.h"
#include "schema/wire.h"

// Protobuf's parser does the converting, but it names no place, and lets through repeated keys, a lone value for a list
// and more. So a value is first walked beside its descriptor. Only if the parser then refuses it is it walked again,
// giving the parser one scalar at a time, to find the one at fault.
namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// Their values, or a map's keys, are the ids of components.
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

[[noreturn]] void refuse_unknown_field(const Descriptor& type, const Json& member) {
  constexpr int most_listed = 16;
  std::string cause = "no such field; " + std::string(type.full_name()) + " has ";
  for (int index = 0; index < std::min(type.field_count(), most_listed); ++index) {
    cause.append(index == 0 ? "" : ", ").append(type.field(index)->name());
  }
  if (type.field_count() == 0) cause += "none";
  throw JsonError(member.key_offset, type.field_count() > most_listed ? cause + ", ..." : cause);
}

NamedType find_named(const TypeNames& names, const std::string& name, TypeKind kind, std::size_t offset) {
  const Result<NamedType> type = names.find(name, kind);
  if (!type) throw JsonError(offset, type.error().message);
  return *type;
}

class Reader {
 public:
  /// `component` is null for any other message.
  Reader(const JsonCodec& codec, const JsonMapping& mapping, const ComponentType* component)
      : codec_(codec), mapping_(mapping), component_(component) {}

  std::string read(const MessageType& type, const Json& value) {
    const Descriptor& descriptor = mapping_.message(type.name);
    const Result<std::string> bytes =
        mapping_.to_bytes(descriptor, to_text(has_own_form(descriptor) ? value : check_message(descriptor, value)));
    if (!bytes) {
      tries_each_scalar_ = true;
      if (!has_own_form(descriptor)) check_message(descriptor, value);
      throw JsonError(value.offset, bytes.error().message);
    }
    if (!is_valid(type, *bytes)) throw JsonError(value.offset, "the value is nested too deeply");
    std::string canonical;
    append_canonical(type, *bytes, canonical);
    return canonical;
  }

 private:
  Json check_message(const Descriptor& type, const Json& value) {
    if (value.kind != Json::Kind::Object)
      mismatch(value, "an object with the fields of " + std::string(type.full_name()));
    if (type.full_name() == template_message && names_components(value)) return close_template(type, value);

    Json checked = Json::object();
    // Holds fields, and the oneofs that have a case.
    std::map<const void*, const Json*> given;
    for (const Json& member : value.items) {
      within(member.key, [&] {
        const FieldDescriptor* field = find_json_field(type, member.key);
        if (field == nullptr) refuse_unknown_field(type, member);
        if (!given.emplace(field, &member).second) throw JsonError(member.key_offset, "the field appears twice");
        if (member.kind == Json::Kind::Null && !holds_null(*field)) return;
        if (const auto* oneof = field->real_containing_oneof(); oneof && !given.emplace(oneof, &member).second) {
          throw JsonError(member.key_offset, "it shares a oneof with " + given[oneof]->key + ", which is set too");
        }
        path_.push_back(static_cast<std::uint32_t>(field->number()));
        checked.add(field->name(), check_field(*field, member));
        path_.pop_back();
      });
    }
    return checked;
  }

  static bool holds_null(const FieldDescriptor& field) {
    return !field.is_repeated() && field.message_type() != nullptr &&
           field.message_type()->well_known_type() == Descriptor::WELLKNOWNTYPE_VALUE;
  }

  Json check_field(const FieldDescriptor& field, const Json& value) {
    if (field.is_map()) return check_map(field, value);
    if (!field.is_repeated()) return check_value(field, value);
    Json checked{Json::Kind::List};
    for (const Json& item : expect_list(value)) {
      checked.items.push_back(
          within(subscript(std::to_string(checked.items.size())), [&] { return check_value(field, item); }));
    }
    return checked;
  }

  Json check_map(const FieldDescriptor& field, const Json& value) {
    if (value.kind != Json::Kind::Object) mismatch(value, "an object");
    const Descriptor& entry = *field.message_type();
    Json checked = Json::object();
    std::set<std::string> keys;
    for (const Json& member : value.items) {
      within(subscript(member.key), [&] {
        const std::optional<std::uint32_t> id = id_for(field, member.key, member.key_offset);
        const std::string key = id ? std::to_string(*id) : checked_key(*entry.map_key(), member);
        check_component_id(field, number_in({Json::Kind::String, key}), member.key_offset);
        if (!keys.insert(key).second) throw JsonError(member.key_offset, "the key appears twice");
        const std::optional<std::uint32_t> outer = std::exchange(keyed_component_, id);
        checked.add(key, check_value(*entry.map_value(), member));
        keyed_component_ = outer;
      });
    }
    return checked;
  }

  Json check_value(const FieldDescriptor& field, const Json& value) {
    const Descriptor* type = field.message_type();
    if (type != nullptr && !has_own_form(*type)) return check_message(*type, value);
    if (value.kind == Json::Kind::String) {
      if (const std::optional<std::uint32_t> id = id_for(field, value.text, value.offset)) return Json::number(*id);
    }
    Json checked = checked_scalar(field, value);
    check_component_id(field, number_in(value), value.offset);
    check_precision(value);
    if (tries_each_scalar_) {
      Json alone =
          Json::object().add(field.name(), field.is_repeated() ? Json{Json::Kind::List, {}, {checked}} : checked);
      if (!mapping_.to_bytes(*field.containing_type(), to_text(alone))) mismatch(value, describe_values(field));
    }
    return checked;
  }

  /// A mistyped id in an Access would leave the component that was meant open to all.
  void check_component_id(const FieldDescriptor& field, double number, std::size_t offset) const {
    const bool could_be_id = number >= 1 && number <= std::numeric_limits<std::uint32_t>::max();
    if (!could_be_id || std::ranges::find(component_id_fields, field.full_name()) == component_id_fields.end()) return;
    const auto id = static_cast<std::uint32_t>(number);
    if (codec_.model().find_component(id) == nullptr)
      throw JsonError(offset, "the schema has no component " + std::to_string(id));
  }

  void check_precision(const Json& value) const {
    if (component_ == nullptr) return;
    const auto column = std::ranges::lower_bound(component_->columns, path_, std::less{}, &Column::path);
    if (column == component_->columns.end() || column->path != path_ || column->precision == 0) return;
    if (!(std::abs(number_in(value) / column->precision) <= static_cast<double>(Quantiser::max_steps))) {
      mismatch(value, "a number within 2^52 steps of 0 at the field's precision");
    }
  }

  /// Nothing unless the field holds ids and `text` is a name.
  [[nodiscard]] std::optional<std::uint32_t> id_for(const FieldDescriptor& field, const std::string& text,
                                                    std::size_t offset) const {
    if (!is_name(text)) return std::nullopt;
    if (field.full_name() == command_id_field) {
      const NamedType command = find_named(codec_.names(), text, TypeKind::Command, offset);
      if (keyed_component_ && *keyed_component_ != command.component_id) {
        throw JsonError(offset, "it is not a command of this component");
      }
      return command.id;
    }
    if (std::ranges::find(component_id_fields, field.full_name()) == component_id_fields.end()) return std::nullopt;
    return find_named(codec_.names(), text, TypeKind::Component, offset).component_id;
  }

  /// Otherwise the template is in Protobuf's own form, with ids and base64.
  static bool names_components(const Json& value) {
    const Json* components = value.find("components");
    return components != nullptr && std::ranges::any_of(components->items, is_name, &Json::key);
  }

  [[nodiscard]] Json close_template(const Descriptor& type, const Json& value) const {
    expect_object(value, {"components"});
    std::string bytes;
    for (const auto& [id, component] :
         within("components", [&] { return codec_.read_components(*value.find("components")); })) {
      DelimitedField entry(bytes, 1);
      append_tag(bytes, map_key_number, WireType::Varint);
      append_scalar(bytes, WireType::Varint, id);
      DelimitedField payload(bytes, map_value_number);
      bytes += component;
      payload.finish();
      entry.finish();
    }
    const Result<std::string> text = mapping_.to_json(type, bytes);
    if (!text) throw JsonError(value.offset, text.error().message);
    return parse_json(*text);
  }

  static std::string subscript(const std::string& key) { return std::string("[").append(key).append("]"); }

  const JsonCodec& codec_;
  const JsonMapping& mapping_;
  const ComponentType* component_;
  /// Field numbers, as in a Column.
  std::vector<std::uint32_t> path_;
  /// The component that names the entry of Access which is being read.
  std::optional<std::uint32_t> keyed_component_;
  bool tries_each_scalar_ = false;
};

}  // namespace

std::string JsonCodec::read(const MessageType& type, const Json& value) const {
  return Reader(*this, *mapping_, nullptr).read(type, value);
}

std::string JsonCodec::read(const ComponentType& type, const Json& value) const {
  return Reader(*this, *mapping_, &type).read(*type.message, value);
}

ComponentBytes JsonCodec::read_components(const Json& components) const {
  if (components.kind != Json::Kind::Object) mismatch(components, "an object with components by name");
  expect_object(components);
  ComponentBytes result;
  for (const Json& member : components.items) {
    const std::uint32_t id = find_named(names_, member.key, TypeKind::Component, member.key_offset).component_id;
    result[id] = within(member.key, [&] { return read(*model_->find_component(id), member); });
  }
  return result;
}

std::vector<std::uint32_t> JsonCodec::named_fields(const MessageType& type, const Json& value) const {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(value.items.size());
  for (const Json& member : value.items) {
    numbers.push_back(static_cast<std::uint32_t>(find_json_field(mapping_->message(type.name), member.key)->number()));
  }
  return numbers;
}

}  // namespace mayfly::detail
