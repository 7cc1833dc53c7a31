#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dynamic/dynamic_value.h"
#include "frame_memory.h"
#include "latency.h"
#include "net/network.h"
#include "world/replicator.h"

namespace mayfly::detail {

class JsonCodec;
class LogQueue;

/// The network and the frame clock of a new client.
struct ClientEnvironment {
  std::unique_ptr<Network> network;
  std::shared_ptr<const Clock> clock{};
};

/// Tests replace it, to run on virtual time.
extern ClientEnvironment (*make_client_environment)();

/// The numbers of a field, up to the first 0.
FieldPath path_of(const mayfly_field& field);

/// A room host's answer.
struct RoomReply {
  std::uint64_t id = 0;
  Result<std::vector<RoomInfo>> rooms;
  std::string ticket{};
};

/// What a mayfly_client stands for: a Client whose types are made at run time, and the memory that the API returns.
/// Its functions throw what report_exception() turns into a status.
class ApiClient {
 public:
  using Role = DynamicType::Role;

  explicit ApiClient(const mayfly_client_options& options);
  ApiClient(const ApiClient&) = delete;
  ApiClient& operator=(const ApiClient&) = delete;
  ~ApiClient();

  [[nodiscard]] Client& client() { return client_; }
  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] Registry& registry() { return WorldAccess::registry(world_); }
  [[nodiscard]] Replicator& replicator() { return WorldAccess::replicator(world_); }
  [[nodiscard]] DynamicSchema& schema() { return schema_; }
  [[nodiscard]] FrameMemory& memory() { return memory_; }
  [[nodiscard]] Latency& latency() { return latency_; }

  const mayfly_frame* begin_frame();
  void end_frame();
  /// `action` completes "cannot ...".
  void require_between_frames(const char* action);
  void require_no_group();
  void require_schema() const;
  /// Runs `set_up` once the client has a schema, which may be at once.
  void when_schema_known(std::function<void()> set_up);

  /// Null only while the client waits for a schema that may have the type.
  const DynamicType* find_type(Role role, std::uint32_t component, std::uint32_t id = 0) const;
  const DynamicType& type(Role role, std::uint32_t component, std::uint32_t id = 0) const;
  const DynamicType& type(mayfly_type type) const;
  /// The codec of the schema that has the type.
  const JsonCodec& json_for(const DynamicType& type);

  [[nodiscard]] mayfly_entity handle_of(Entity entity) const {
    return {entity ? std::uint64_t{entity.generation ^ entity_mask_} << 32U | entity.index : 0};
  }
  /// The result may be stale.
  [[nodiscard]] Entity any_entity(mayfly_entity handle) const;
  [[nodiscard]] Entity entity(mayfly_entity handle) const;

  void require_authority(const DynamicType& component, Entity entity) const;
  /// Throws unless the value can be written.
  void check_writable(const ValueSlot& slot);
  /// Also notes the write, so that it is sent.
  DynamicValue open_for_writing(const ValueSlot& slot);
  /// A value of this role, or else an error that names `function`.
  DynamicValue value_for(mayfly_value value, Role role, const char* function);
  mayfly_identity to_c(const Identity& identity);
  mayfly_room to_c(const RoomInfo& room);

  /// Identifies the current connection, in a mayfly_reply_to.
  std::uint32_t connection_serial();

  /// `poll` returns the reply once it has come. The result is the reply's id.
  std::uint64_t await_room_reply(std::function<std::optional<RoomReply>()> poll);
  /// Those of the current frame.
  [[nodiscard]] const std::vector<RoomReply>& room_replies() const { return room_replies_; }

 private:
  ApiClient(const mayfly_client_options& options, ClientEnvironment environment);

  ClientOptions with_log(ClientOptions options, bool is_quiet, std::shared_ptr<const Clock> clock);
  void adopt(const std::shared_ptr<const SchemaModel>& model);
  /// Returns true if one was open.
  bool undo_groups();
  void collect_room_replies();
  const mayfly_frame* describe_frame();

  std::shared_ptr<LogQueue> log_;
  DynamicSchema schema_;
  Client client_;
  World& world_ = client_.world();
  FrameMemory memory_;
  Latency latency_{*this};
  /// Makes another client's entities stale in this one. Its top bit keeps a handle from being 0.
  std::uint32_t entity_mask_ = next_serial() * 0x9E3779B1U | 1U << 31U;
  std::vector<std::function<void()>> waiting_for_schema_;
  std::unique_ptr<JsonCodec> standard_json_;
  std::unique_ptr<JsonCodec> json_;

  std::weak_ptr<Outbox> outbox_;
  std::uint32_t connection_serial_ = 0;
  std::uint64_t last_room_request_ = 0;
  std::vector<std::pair<std::uint64_t, std::function<std::optional<RoomReply>()>>> room_requests_;
  std::vector<RoomReply> room_replies_;
  mayfly_frame frame_{};
  std::vector<std::pair<int, std::string>> log_lines_;
  std::vector<mayfly_log_line> log_views_;
};

/// A view of a string that lasts as long as the frame does.
inline mayfly_string lasting(const std::string& text) { return {text.c_str(), text.size()}; }

}  // namespace mayfly::detail
