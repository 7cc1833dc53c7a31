#include "structs.h"

#include <algorithm>
#include <map>

#include "schema/descriptor_set.h"
#include "schema/filter_lists.h"
#include "schema/graph.h"
#include "schema/options.h"

namespace mayfly::generator {
namespace {

using detail::Shape;

template <class Keep>
std::vector<const FieldDescriptor*> fields_where(const Descriptor& message, Keep keep) {
  std::vector<const FieldDescriptor*> fields;
  for (int index = 0; index < message.field_count(); ++index) {
    if (keep(*message.field(index))) fields.push_back(message.field(index));
  }
  return fields;
}

std::string variant_type(const OneofDescriptor& oneof) {
  std::string type = "::std::variant<::std::monostate";
  for (int index = 0; index < oneof.field_count(); ++index) type += ", " + qualified_name(*oneof.field(index));
  return type + ">";
}

/// A wrapper's only member is at offset 0, so the wrapper's table also describes the bare value.
std::string optional_type(const FieldDescriptor& field) {
  const Descriptor* message = field.message_type();
  const bool is_wrapper = message != nullptr && message->file()->name() == detail::wrappers_file;
  return "::std::optional<" + value_type(is_wrapper ? *message->field(0) : field) + ">";
}

}  // namespace

std::vector<const EnumDescriptor*> enums_of(const FileDescriptor& file) {
  std::vector<const EnumDescriptor*> enums;
  const auto add_from = [&](const auto& scope) {
    for (int index = 0; index < scope.enum_type_count(); ++index) enums.push_back(scope.enum_type(index));
  };
  add_from(file);
  for (const Descriptor* message : detail::messages_of(file)) add_from(*message);
  return enums;
}

std::vector<const MethodDescriptor*> commands_of(const FileDescriptor& file) {
  std::vector<const MethodDescriptor*> methods = detail::methods_of(file);
  std::erase_if(methods, [](const MethodDescriptor* method) { return !detail::command_option(*method); });
  return methods;
}

std::vector<const FieldDescriptor*> members_of(const Descriptor& message) {
  return fields_where(message, [](const FieldDescriptor& field) {
    return field.real_containing_oneof() == nullptr || field.index_in_oneof() == 0;
  });
}

std::vector<const FieldDescriptor*> cases_of(const Descriptor& message) {
  return fields_where(message, [](const FieldDescriptor& field) { return field.real_containing_oneof() != nullptr; });
}

const FieldDescriptor& value_field(const FieldDescriptor& field) {
  return field.is_map() ? *field.message_type()->map_value() : field;
}

const detail::FieldType& model_of(const detail::SchemaModel& model, const FieldDescriptor& field) {
  return *model.find_message(field.containing_type()->full_name())->find(static_cast<std::uint32_t>(field.number()));
}

std::string value_type(const FieldDescriptor& field) {
  const FieldDescriptor& value = value_field(field);
  switch (value.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return qualified_name(*value.message_type());
    case FieldDescriptor::CPPTYPE_ENUM:
      return qualified_name(*value.enum_type());
    case FieldDescriptor::CPPTYPE_STRING:
      return "::std::string";
    case FieldDescriptor::CPPTYPE_BOOL:
    case FieldDescriptor::CPPTYPE_FLOAT:
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return std::string(value.cpp_type_name());
    default:
      return "::std::" + std::string(value.cpp_type_name()) + "_t";
  }
}

bool is_optional_list(const FieldDescriptor& field) { return detail::empty_filter(field.full_name()).has_value(); }

std::string map_arguments(const FieldDescriptor& field) {
  return value_type(*field.message_type()->map_key()) + ", " + value_type(field);
}

std::string member_type(const detail::SchemaModel& model, const FieldDescriptor& field) {
  const detail::FieldType& type = model_of(model, field);
  switch (type.shape) {
    case Shape::Optional:
      return type.boxed ? "::mayfly::Box<" + value_type(field) + ">" : optional_type(field);
    case Shape::Repeated:
      return (is_optional_list(field) ? "::mayfly::OptionalList<" : "::std::vector<") + value_type(field) + ">";
    case Shape::Map:
      return "::std::map<" + map_arguments(field) + ">";
    case Shape::Oneof:
      return variant_type(*field.real_containing_oneof());
    default:
      return value_type(field);
  }
}

std::vector<Definition> definition_order(const detail::SchemaModel& model, const FileDescriptor& file) {
  const std::vector<const Descriptor*> messages = detail::messages_of(file);
  std::map<const detail::MessageType*, std::size_t> nodes;
  for (const Descriptor* message : messages) nodes.emplace(model.find_message(message->full_name()), nodes.size());

  detail::Graph holds(messages.size());
  detail::Graph holds_by_value(messages.size());
  for (const auto& [type, node] : nodes) {
    for (const detail::FieldType& field : type->fields) {
      const auto held = nodes.find(field.message);
      if (held == nodes.end()) continue;
      holds[node].push_back(held->second);
      if (field.is_by_value() && !field.boxed) holds_by_value[node].push_back(held->second);
    }
  }

  // Ranking the cycles by a search from the top of the file keeps the structs in source order where possible.
  const std::vector<std::size_t> cycles = detail::cycle_groups(holds);
  std::vector<std::size_t> rank_of_cycle(messages.size());
  std::size_t rank = 0;
  for (const std::size_t node : detail::post_order(holds)) rank_of_cycle[cycles[node]] = rank++;

  std::multimap<std::size_t, Definition> by_cycle;
  for (const std::size_t node : detail::post_order(holds_by_value)) {
    const auto is_in_cycle = [&cycles, node](std::size_t held) { return cycles[held] == cycles[node]; };
    const std::size_t cycle = rank_of_cycle[cycles[node]];
    by_cycle.emplace(cycle, Definition{messages[node], cycle, std::ranges::any_of(holds[node], is_in_cycle)});
  }
  std::vector<Definition> order;
  order.reserve(by_cycle.size());
  for (const auto& entry : by_cycle) order.push_back(entry.second);
  return order;
}

}  // namespace mayfly::generator
