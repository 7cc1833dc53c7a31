#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "base/flat_map.h"
#include "dynamic_component.h"
#include "dynamic_messages.h"
#include "mayfly/client.h"
#include "schema/message_type.h"

namespace mayfly::detail {

/// A message type, and what it is for.
struct DynamicType {
  /// A Part is a message inside another, or an item of a list or a map.
  enum class Role : std::uint8_t { Part, Component, Event, Request, Response };

  Role role = Role::Part;
  std::uint32_t component_id = 0;
  /// Of the event or the command.
  std::uint32_t id = 0;
  /// A request and a response have their command's name.
  std::string_view name{};
  const MessageType* message = nullptr;
  /// Set for a component, whose values are structs. Any other value is a std::string of Protobuf bytes.
  const DynamicComponent* component = nullptr;
  const ComponentChannel* channel = nullptr;
  /// The reactive component of an event, a request or a response.
  const TypeInfo* list = nullptr;
};

/// The types of a client that has no generated code. It must outlive the client.
class DynamicSchema {
 public:
  /// What to construct the client with.
  static const Schema& standard();

  /// Adds the standard types to a new client's world.
  void open(Client& client);
  /// Adds the other types. Call it once, before the first entity arrives.
  void adopt(const std::shared_ptr<const SchemaModel>& model);
  /// Null until adopt().
  [[nodiscard]] const std::shared_ptr<const SchemaModel>& model() const { return model_; }

  /// Null if there is none.
  [[nodiscard]] const DynamicType* find(DynamicType::Role role, std::uint32_t component_id, std::uint32_t id = 0) const;
  /// Every type but the parts.
  [[nodiscard]] const std::deque<DynamicType>& types() const { return types_; }
  const DynamicType& part(const MessageType& message);
  /// The type of a list's or a map's items: the message of a list of messages, and otherwise one that wraps the item.
  const DynamicType& item_of(const MessageType& parent, const FieldType& field);

 private:
  void add_types(const SchemaModel& model);
  void add_component(const ComponentType& type);
  void add_event(std::uint32_t component_id, const EventType& type);
  void add_command(std::uint32_t component_id, const CommandType& type);
  void add(const DynamicType& type);
  const TypeInfo& add_list(std::string name);

  Client* client_ = nullptr;
  std::shared_ptr<const SchemaModel> model_;
  std::deque<DynamicComponent> components_;
  std::deque<DynamicTypeInfo> lists_;
  std::deque<DynamicType> types_;
  /// By role, and then by both ids.
  std::array<FlatMap<std::uint64_t, const DynamicType*>, 5> index_;
  std::map<const MessageType*, DynamicType> parts_;
  std::map<const FieldType*, MessageType> wrappers_;
};

}  // namespace mayfly::detail
