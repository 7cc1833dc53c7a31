#include "carriers.h"

#include "names.h"
#include "schema/message_type.h"

namespace mayfly::generator {

Carriers::Carriers(const detail::SchemaModel& model) {
  for (const detail::ComponentType& component : model.components()) {
    visit(*component.message, /*is_in_component=*/true, /*is_in_blob=*/false);
    for (const detail::EventType& event : component.events) visit(*event.payload, false, false);
    for (const detail::CommandType& command : component.commands) visit(command);
  }
  for (const detail::CommandType& command : model.server_commands()) visit(command);
}

bool Carriers::contains(const google::protobuf::Descriptor& message) const {
  return !is_builtin(*message.file()) &&
         (in_blobs_.contains(message.full_name()) || !used_.contains(message.full_name()));
}

void Carriers::visit(const detail::MessageType& type, bool is_in_component, bool is_in_blob) {
  bool is_new = used_.insert(type.name).second;
  if (is_in_component) is_new = (is_in_blob ? in_blobs_ : in_components_).insert(type.name).second;
  if (!is_new) return;
  for (const detail::FieldType& field : type.fields) {
    if (field.message != nullptr) visit(*field.message, is_in_component, is_in_blob || !field.flattens());
  }
}

void Carriers::visit(const detail::CommandType& command) {
  visit(*command.request, false, false);
  visit(*command.response, false, false);
}

}  // namespace mayfly::generator
