#include "dynamic_schema.h"

#include "client/client_access.h"
#include "client/client_world.h"
#include "schema/wire.h"
#include "standard_schema.mayfly.h"

namespace mayfly::detail {
namespace {

using Role = DynamicType::Role;

std::uint64_t key_of(std::uint32_t component_id, std::uint32_t id) { return std::uint64_t{id} << 32U | component_id; }

}  // namespace

const Schema& DynamicSchema::standard() { return standard_only::schema(); }

void DynamicSchema::open(Client& client) {
  client_ = &client;
  add_types(*SchemaAccess::model(standard()));
}

void DynamicSchema::adopt(const std::shared_ptr<const SchemaModel>& model) {
  model_ = model;
  ClientAccess::client_world(*client_).adopt(model);
  add_types(*model);
}

const DynamicType* DynamicSchema::find(Role role, std::uint32_t component_id, std::uint32_t id) const {
  const auto& types = index_[static_cast<std::size_t>(role)];
  const auto found = types.find(key_of(component_id, id));
  return found != types.end() ? found->second : nullptr;
}

const DynamicType& DynamicSchema::part(const MessageType& message) {
  return parts_.try_emplace(&message, DynamicType{.name = message.name, .message = &message}).first->second;
}

const DynamicType& DynamicSchema::item_of(const MessageType& parent, const FieldType& field) {
  if (field.shape == Shape::Repeated && field.message != nullptr) return part(*field.message);
  const auto [entry, is_new] = wrappers_.try_emplace(&field);
  MessageType& wrapper = entry->second;
  if (!is_new) return part(wrapper);
  wrapper.name = "an item of " + parent.name + "." + field.name;
  if (field.shape == Shape::Map)
    wrapper.fields.push_back({.number = map_key_number, .name = "key", .type = field.key_type});
  const auto number = static_cast<std::uint32_t>(wrapper.fields.size() + 1);
  wrapper.fields.push_back({.number = number, .name = "value", .type = field.type, .message = field.message});
  return part(wrapper);
}

// A type that the standard schema has keeps that definition.
void DynamicSchema::add_types(const SchemaModel& model) {
  for (const ComponentType& component : model.components()) {
    add_component(component);
    for (const EventType& event : component.events) add_event(component.id, event);
    for (const CommandType& command : component.commands) add_command(component.id, command);
  }
  for (const CommandType& command : model.server_commands()) add_command(0, command);
}

void DynamicSchema::add_component(const ComponentType& type) {
  if (find(Role::Component, type.id) != nullptr) return;
  Replicator& replicator = WorldAccess::replicator(client_->world());
  const ComponentChannel* compiled = replicator.channels().component(type.id);
  const DynamicComponent& component = components_.emplace_back(type, compiled != nullptr ? &compiled->glue() : nullptr);
  replicator.add_channel(TypeKind::Component, type.id, 0, ComponentChannel::open(replicator.queues(), component));
  add({Role::Component, type.id, 0, type.name, type.message, &component, replicator.channels().component(type.id)});
}

void DynamicSchema::add_event(std::uint32_t component_id, const EventType& type) {
  Replicator& replicator = WorldAccess::replicator(client_->world());
  // The standard events keep their compiled channels, which prediction reads.
  if (replicator.channels().event(component_id, type.id) != nullptr) return;
  const TypeInfo& list = add_list("the events of " + type.name);
  replicator.add_channel(TypeKind::Event, component_id, type.id, open_event_channel(replicator.queues(), type, list));
  add({.role = Role::Event,
       .component_id = component_id,
       .id = type.id,
       .name = type.name,
       .message = type.payload,
       .list = &list});
}

void DynamicSchema::add_command(std::uint32_t component_id, const CommandType& type) {
  if (find(Role::Request, component_id, type.id) != nullptr) return;
  Replicator& replicator = WorldAccess::replicator(client_->world());
  const TypeInfo& requests = add_list("the requests of " + type.name);
  const TypeInfo& responses = add_list("the responses of " + type.name);
  replicator.add_channel(TypeKind::Command, component_id, type.id,
                         open_command_channel(replicator.queues(), type, requests, responses));
  add({Role::Request, component_id, type.id, type.name, type.request, nullptr, nullptr, &requests});
  add({Role::Response, component_id, type.id, type.name, type.response, nullptr, nullptr, &responses});
}

void DynamicSchema::add(const DynamicType& type) {
  index_[static_cast<std::size_t>(type.role)][key_of(type.component_id, type.id)] = &types_.emplace_back(type);
}

const TypeInfo& DynamicSchema::add_list(std::string name) {
  return lists_.emplace_back(std::move(name), type_info<List<std::byte>>);
}

}  // namespace mayfly::detail
