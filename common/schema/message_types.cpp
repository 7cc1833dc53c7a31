#include "message_types.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "descriptor_set.h"
#include "graph.h"
#include "options.h"
#include "quantiser.h"
#include "schema_error.h"

namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// In the order of ValueType, and spelt as Protobuf does.
constexpr auto value_type_names = std::to_array<std::string_view>(
    {"bool", "enum", "int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "fixed64", "sfixed32",
     "sfixed64", "float", "double", "string", "bytes", "message"});

ValueType value_type_of(const FieldDescriptor& field) {
  const auto found = std::ranges::find(value_type_names, std::string_view(field.type_name()));
  if (found == value_type_names.end()) refuse(field, "has a type that proto3 lacks");
  return static_cast<ValueType>(found - value_type_names.begin());
}

Shape shape_of(const FieldDescriptor& field) {
  if (field.is_repeated()) return field.is_map() ? Shape::Map : Shape::Repeated;
  if (field.real_containing_oneof() != nullptr) return Shape::Oneof;
  const bool wrapper = field.message_type() != nullptr && field.message_type()->file()->name() == wrappers_file;
  // The `optional` keyword creates a synthetic oneof, even for a message field.
  return wrapper || field.containing_oneof() != nullptr ? Shape::Optional : Shape::Plain;
}

FieldType read_field(const FieldDescriptor& descriptor, const MessageTypes& types) {
  FieldType field;
  field.number = static_cast<std::uint32_t>(descriptor.number());
  field.name = descriptor.name();
  field.shape = shape_of(descriptor);
  field.packed = descriptor.is_packed();
  if (field.shape == Shape::Oneof) field.oneof = descriptor.containing_oneof()->index();
  if (field.shape == Shape::Map) field.key_type = value_type_of(*descriptor.message_type()->map_key());

  const FieldDescriptor& value = field.shape == Shape::Map ? *descriptor.message_type()->map_value() : descriptor;
  field.type = value_type_of(value);
  if (field.type == ValueType::Message) {
    field.message = types.find(value.message_type()->full_name());
    if (field.message == nullptr) refuse(descriptor, "has a type that is not a proto3 message");
  }
  if (const std::optional<double> precision = precision_option(descriptor)) {
    if (!is_valid_precision(*precision)) refuse(descriptor, "has a precision that is not above 0 and at most 1e9");
    field.precision = *precision;
  }
  return field;
}

/// Applies the rules that depend on how messages nest: boxing and precision.
class Containment {
 public:
  void add(const Descriptor& descriptor, MessageType& type) {
    nodes_.emplace(&type, types_.size());
    descriptors_.push_back(&descriptor);
    types_.push_back(&type);
  }

  void read_fields(const MessageTypes& types) {
    for (std::size_t node = 0; node < types_.size(); ++node) {
      for (int index = 0; index < descriptors_[node]->field_count(); ++index) {
        types_[node]->fields.push_back(read_field(*descriptors_[node]->field(index), types));
      }
      std::ranges::sort(types_[node]->fields, {}, &FieldType::number);
    }
  }

  /// Boxes every field of a cycle and not just one, so that the result does not depend on the order of declarations.
  void box_cycles() {
    const std::vector<std::size_t> groups = cycle_groups(graph_of(&FieldType::is_by_value));
    for (std::size_t node = 0; node < types_.size(); ++node) {
      for (FieldType& field : types_[node]->fields) {
        field.boxed = field.is_by_value() && groups[nodes_.at(field.message)] == groups[node];
        if (field.boxed && field.shape == Shape::Plain) field.shape = Shape::Optional;
      }
    }
  }

  void check_precisions() {
    const std::vector<bool> has_float = reaching([](const FieldType& field) { return is_floating(field.type); });
    const auto rounds = [](const FieldType& field) { return field.precision != 0 && field.shape != Shape::Plain; };
    const std::vector<bool> has_rounded = reaching(rounds);
    std::vector<bool> has_float_column(types_.size());
    for (const std::size_t node : post_order(graph_of(&FieldType::flattens))) {
      for (FieldType& field : types_[node]->fields) {
        const auto inside = [&](const std::vector<bool>& has) {
          return field.message != nullptr && has[nodes_.at(field.message)];
        };
        const bool is_column = field.shape == Shape::Plain && (is_floating(field.type) || inside(has_float_column));
        if (is_column) has_float_column[node] = true;
        field.rounds_inside = rounds(field) || inside(has_rounded);
        if (field.precision == 0) continue;
        const bool is_plain = field.shape == Shape::Plain && !event_option(*descriptors_[node]);
        if (!(is_plain ? is_column : is_floating(field.type) || inside(has_float)))
          refuse_precision(*descriptors_[node], field);
      }
    }
  }

 private:
  [[noreturn]] static void refuse_precision(const Descriptor& message, const FieldType& field) {
    const FieldDescriptor& descriptor = *message.FindFieldByNumber(static_cast<int>(field.number));
    if (field.message != nullptr) {
      refuse(descriptor, "has a precision, but " + field.message->name + " has no " +
                             (field.flattens() ? "plain " : "") + "float or double to apply it to");
    }
    refuse(descriptor, "has a precision, but is " + describe(field) + "; only a float or a double can be rounded");
  }

  /// For each message, whether it has such a field at any depth.
  template <class IsWanted>
  [[nodiscard]] std::vector<bool> reaching(IsWanted is_wanted) const {
    Graph holders(types_.size());
    std::vector<bool> reaches(types_.size());
    std::vector<std::size_t> unvisited;
    for (std::size_t node = 0; node < types_.size(); ++node) {
      for (const FieldType& field : types_[node]->fields) {
        if (field.message != nullptr) holders[nodes_.at(field.message)].push_back(node);
      }
      if (std::ranges::any_of(types_[node]->fields, is_wanted)) unvisited.push_back(node);
    }
    while (!unvisited.empty()) {
      const std::size_t node = unvisited.back();
      unvisited.pop_back();
      if (reaches[node]) continue;
      reaches[node] = true;
      unvisited.insert(unvisited.end(), holders[node].begin(), holders[node].end());
    }
    return reaches;
  }

  [[nodiscard]] Graph graph_of(bool (FieldType::*is_edge)() const) const {
    Graph graph(types_.size());
    for (std::size_t node = 0; node < types_.size(); ++node) {
      for (const FieldType& field : types_[node]->fields) {
        if ((field.*is_edge)()) graph[node].push_back(nodes_.at(field.message));
      }
    }
    return graph;
  }

  std::vector<const Descriptor*> descriptors_;
  std::vector<MessageType*> types_;
  std::unordered_map<const MessageType*, std::size_t> nodes_;
};

}  // namespace

MessageTypes::MessageTypes(const DescriptorSet& set) {
  Containment containment;
  for (const google::protobuf::FileDescriptor* file : set.files()) {
    for (const Descriptor* descriptor : messages_of(*file)) {
      MessageType& type = by_name_[std::string(descriptor->full_name())];
      type.name = descriptor->full_name();
      containment.add(*descriptor, type);
    }
  }
  containment.read_fields(*this);
  containment.box_cycles();
  containment.check_precisions();
}

const MessageType* MessageTypes::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

std::string describe(const FieldType& field) {
  const auto name_of = [](ValueType type) { return std::string(value_type_names.at(static_cast<std::size_t>(type))); };
  std::string value = field.message != nullptr ? field.message->name : name_of(field.type);
  switch (field.shape) {
    case Shape::Optional:
      return (field.boxed ? "recursive " : "optional ") + value;
    case Shape::Repeated:
      return "repeated " + value;
    case Shape::Map:
      return "map<" + name_of(field.key_type) + ", " + value + ">";
    case Shape::Oneof:
      return value + " in a oneof";
    default:
      return value;
  }
}

}  // namespace mayfly::detail
