#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/schema/value_type.h"

namespace mayfly::detail {

struct MessageType;
class MessageTypes;

/// A scalar field of a component, or of a message flattened into the component. A row stores it as one integer.
struct Column {
  /// Field numbers from the component down to the scalar.
  std::vector<std::uint32_t> path;
  ValueType type{};
  /// 0 means exact.
  double precision = 0;
  /// An angle, which is brought into [-pi, pi] when it is quantised.
  bool wraps = false;
};

/// Any member that is not a column: a string, a list, a map, an optional, a whole oneof or a boxed message. A row
/// stores it as Protobuf bytes, tags included, exactly as in its parent message. A default value is empty.
struct Blob {
  /// Field numbers from the component down to the parent message.
  std::vector<std::uint32_t> parent_path;
  const MessageType* parent = nullptr;
  /// One number, or each case of a oneof in ascending order.
  std::vector<std::uint32_t> numbers;
  bool is_map = false;
  /// Some of its floats have a precision.
  bool is_rounded = false;
};

struct EventType {
  std::uint32_t id = 0;
  std::string name;
  const MessageType* payload = nullptr;
};

/// Lower component ids are reserved for standard.proto.
inline constexpr std::uint32_t first_game_component_id = 1000;
/// Server command ids from here up are reserved for standard.proto.
inline constexpr std::uint32_t first_world_command_id = 1'000'000;

struct CommandType {
  std::uint32_t id = 0;
  std::string name;
  const MessageType* request = nullptr;
  const MessageType* response = nullptr;
};

struct ComponentType {
  std::uint32_t id = 0;
  /// The component's index in SchemaModel::components().
  std::uint32_t index = 0;
  std::string name;
  const MessageType* message = nullptr;
  std::vector<Column> columns;
  std::vector<Blob> blobs;
  std::vector<EventType> events;
  std::vector<CommandType> commands;
  /// Updates are sent as latest-wins datagrams, if the transport supports them.
  bool is_latest = false;
};

/// A game's schema, built from Protobuf descriptors alone, without generated code. Immutable.
class SchemaModel {
 public:
  /// `descriptors` is a serialised FileDescriptorSet, which may be untrusted.
  static Result<std::shared_ptr<const SchemaModel>> parse(std::string_view descriptors);

  /// Like parse(), but throws a SchemaError, which tells the protoc plugin which declaration is at fault.
  explicit SchemaModel(std::string_view descriptors);

  /// The same schema, with the columns of mayfly.Position at this precision; 0 makes them exact.
  [[nodiscard]] std::shared_ptr<const SchemaModel> with_position_precision(double precision) const;

  [[nodiscard]] const std::string& descriptors() const;
  /// By ascending id.
  [[nodiscard]] std::span<const ComponentType> components() const;

  [[nodiscard]] const ComponentType* find_component(std::uint32_t id) const;
  [[nodiscard]] const EventType* find_event(std::uint32_t component_id, std::uint32_t id) const;
  /// Use a `component_id` of 0 for a server command.
  [[nodiscard]] const CommandType* find_command(std::uint32_t component_id, std::uint32_t id) const;

  /// By ascending id, as are the events and commands of a component.
  [[nodiscard]] std::span<const CommandType> server_commands() const;
  /// `name` includes the package.
  [[nodiscard]] const MessageType* find_message(std::string_view name) const;

 private:
  std::string descriptors_;
  std::shared_ptr<const MessageTypes> messages_;
  std::vector<ComponentType> components_;
  std::vector<CommandType> server_commands_;
};

}  // namespace mayfly::detail
