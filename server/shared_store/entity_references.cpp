#include "entity_references.h"

#include "schema/message_type.h"
#include "schema/wire.h"

namespace mayfly::detail {
namespace {

void rewrite(const MessageType& type, std::string_view bytes, const IdChanges& changes, std::string& out);

void rewrite_nested(const MessageType& type, const WireField& wire, const IdChanges& changes, std::string& out) {
  DelimitedField field(out, wire.number);
  rewrite(type, wire.payload, changes, out);
  field.finish();
}

void rewrite(const MessageType& type, std::string_view bytes, const IdChanges& changes, std::string& out) {
  const bool is_id = type.name == "mayfly.EntityId";
  each_field(bytes, [&](const WireField& wire) {
    const FieldType* field = type.find(wire.number);
    if (is_id && field != nullptr && wire.type == WireType::Varint && changes.contains(wire.scalar)) {
      append_tag(out, wire.number, wire.type);
      append_scalar(out, wire.type, changes.at(wire.scalar));
    } else if (field == nullptr || field->message == nullptr || wire.type != WireType::Delimited) {
      out += wire.bytes;
    } else if (field->shape == Shape::Map) {
      const FieldType value{.number = map_value_number, .name = {}, .type = field->type, .message = field->message};
      rewrite_nested({"", {value}}, wire, changes, out);
    } else {
      rewrite_nested(*field->message, wire, changes, out);
    }
    return true;
  });
}

}  // namespace

void change_references(EntityTemplate& entity, const SchemaModel& model, const IdChanges& changes) {
  if (changes.empty()) return;
  for (auto& [component, value] : entity.components) {
    const ComponentType* type = model.find_component(component);
    if (type == nullptr) continue;
    std::string changed;
    rewrite(*type->message, value, changes, changed);
    value = std::move(changed);
  }
}

}  // namespace mayfly::detail
