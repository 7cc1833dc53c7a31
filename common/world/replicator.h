#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "channels.h"
#include "host.h"
#include "kept_writes.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/reactive/reactive_queue.h"
#include "mayfly/reactive/world.h"
#include "outbox.h"
#include "outgoing_requests.h"
#include "projection.h"
#include "write_groups.h"

namespace mayfly::detail {

/// A value that game code may have changed.
struct CollectedWrite {
  RowRef row;
  std::uint32_t group;
  /// As in wire::Write.
  std::uint32_t systems;
  const void* value;
};

/// A world's side of replication, on both the server and a client. It turns incoming messages into reactive components,
/// and game code's changes into a PeerFrame.
class Replicator {
 public:
  Replicator(Registry& registry, Entity connection);

  /// A client passes `now`, from which request timeouts count. A server passes `host`, and starts the timeouts when it
  /// collects the requests, since a re-run knows only the times of ticks.
  void open(const Schema& schema, PendingRequests& requests, std::function<TimePoint()> now, Host* host);

  /// Call it before the first frame.
  void set_logger(spdlog::logger& logger) { logger_ = &logger; }

  [[nodiscard]] Host* host() const { return host_; }
  /// The schema that defines this peer's struct for a component.
  [[nodiscard]] const std::shared_ptr<const SchemaModel>& own_model(std::uint32_t component) const {
    return own_model_->find_component(component) != nullptr ? own_model_ : added_model_;
  }
  [[nodiscard]] const Channels& channels() const { return channels_; }
  // For types that are made at run time. `model` defines those that the schema of open() lacks.
  void add_model(std::shared_ptr<const SchemaModel> model) { added_model_ = std::move(model); }
  void add_channel(TypeKind kind, std::uint32_t component_id, std::uint32_t id, std::unique_ptr<Channel> channel) {
    channels_.add(kind, component_id, id, std::move(channel), log_);
  }
  [[nodiscard]] ReactiveQueues& queues() { return queues_; }
  [[nodiscard]] Projection& projection() { return projection_; }
  [[nodiscard]] OutgoingRequests& outgoing_requests() { return outgoing_requests_; }
  [[nodiscard]] WriteGroups& groups() { return groups_; }
  [[nodiscard]] Outbox& outbox() { return *outbox_; }
  /// It expires when a client's connection ends.
  [[nodiscard]] std::weak_ptr<Outbox> watch_outbox() const { return outbox_; }

  // Incoming messages, queued for the next frame.
  void receive_authority(RowRef row, Authority authority, std::uint64_t epoch);
  /// False if the entity is unknown or the payload does not decode.
  [[nodiscard]] bool receive_event(const wire::Event& event);
  void receive_request(const wire::Request& request, std::shared_ptr<const Identity> caller, Entity connection);
  void post(Entity connection, Connected connected) { connected_.post(connection, std::move(connected)); }
  void post(Entity connection, Synchronized tag) { synchronized_.post(connection, tag); }
  void post(Entity connection, Disconnected disconnected) { disconnected_.post(connection, std::move(disconnected)); }

  /// Attributes the following changes and responses to a system, by its bit. Returns the bit of the one before.
  std::uint32_t enter_system(std::uint32_t system);

  // Called for game code.
  void emit(RowRef row, const TypeKey& type, std::string payload, const EmitOptions& options);
  RequestId request(EntityId target, const TypeKey& type, std::shared_ptr<void> payload, const RequestOptions& options);
  /// `changes` returns false to undo the group.
  void atomically(const std::function<bool()>& changes);
  // The two halves of atomically(). end_group() fails if a group that should stand had to be undone.
  void begin_group() { groups_.begin(*outbox_); }
  Result<> end_group(bool stands);

  /// Call it once in each frame, before collect().
  [[nodiscard]] KeptWrites& kept_writes() { return kept_writes_; }
  void find_kept_writes(const KeptWrites::Sent& sent) { kept_writes_.find(sent, *logger_); }
  /// Sets `change` to the leaves in which the world's value differs from `base`. A value that cannot be sent is
  /// reverted to `base`. Its group then fails, as do durable answers to the requests received so far.
  void compare_or_revert(RowRef row, RowView base, RowChange& change, std::uint32_t group = 0);

  /// Calls `on_write(CollectedWrite)` for each value that game code may have changed, and completes the outbox's
  /// frame. The caller sends that frame, and clears it.
  template <class OnWrite>
  void collect(OnWrite on_write) {
    refuse_inside_group();
    const Pool* last_pool = nullptr;
    std::uint32_t table = 0;
    const bool has_groups = !groups_.empty();
    // Only a response has a use for them.
    const std::uint32_t attributed = newest_route_ != 0 ? ~0U : 0;
    for (const WriteLog::Entry write : log_.entries) {
      Pool& pool = *write.pool;
      Pool::Entry* const entry = pool.find(write.entity);
      if (entry == nullptr) continue;
      SlotState& state = entry->state;
      state.is_logged = false;
      const std::uint32_t systems = state.written_by;
      state.written_by = 0;

      if (state.authority == Authority::NotAuthoritative) continue;
      if (std::exchange(last_pool, &pool) != &pool) table = projection_.table_of(pool);
      on_write(CollectedWrite{{table, state.place},
                              has_groups ? groups_.group_of(write) : 0,
                              systems & attributed,
                              pool.address(entry->slot)});
    }
    log_.entries.clear();
    finish_frame();
  }

  /// In place of collect(), for a client with no connection.
  void discard_frame();
  /// Clears the per-connection state when a client's connection ends.
  void reset();

  /// Begins a frame by attaching the queued reactive components.
  void publish();
  /// Ends a frame by removing the reactive and temporary components.
  void clean();

 private:
  struct WaitingRequest {
    wire::Request request;
    std::shared_ptr<const Identity> caller;
    Entity connection;
  };

  struct GroupFailure {
    CommandStatus status;
    std::string message;
  };

  struct Handover {
    RowRef row;
    std::uint64_t epoch;
    /// Set once a frame has shown the handover. Systems get that frame to react before it is acknowledged.
    bool seen;
  };

  /// Returns the reason if the open group must be undone. The group's answers start at `first_answer`.
  std::optional<GroupFailure> check_group(int first_answer);
  /// Returns why the world's value of the row cannot be sent, or an empty string.
  std::string find_fault(RowRef row, RowView base, RowChange& change) const;
  void refuse_inside_group() const;
  void forget_writes();
  void finish_frame();
  /// Returns true if this peer has finished its part of the handover.
  bool try_release(const Handover& handover);
  void post_request(WaitingRequest& waiting);

  Registry& registry_;
  Entity connection_;
  std::shared_ptr<const SchemaModel> own_model_;
  std::shared_ptr<const SchemaModel> added_model_;
  std::function<TimePoint()> now_;
  Host* host_ = nullptr;
  spdlog::logger* logger_ = nullptr;

  ReactiveQueues queues_;
  WriteLog log_;
  Channels channels_;
  Projection projection_;
  OutgoingRequests outgoing_requests_;
  WriteGroups groups_;
  KeptWrites kept_writes_{log_, projection_};
  std::shared_ptr<Outbox> outbox_;
  ValueQueue<Connected> connected_;
  ValueQueue<Synchronized> synchronized_;
  ValueQueue<Disconnected> disconnected_;
  std::vector<WaitingRequest> requests_;
  std::vector<Handover> handovers_;
  std::uint64_t newest_route_ = 0;
  /// The handlers of requests up to this one may have made a write that was reverted.
  std::uint64_t newest_reverted_route_ = 0;
};

/// Internal access to a World, hidden from game code.
struct WorldAccess {
  static Replicator& replicator(const World& world) { return *world.replicator_; }
  static Registry& registry(const World& world) { return world.registry_; }
  static void set_drawing(World& world, bool drawing) { world.drawing_ = drawing; }

  // World's templates, for a type that is known by its pool or its key.
  static void emit(World& world, Entity entity, Pool& pool, const TypeKey& type, std::string payload,
                   const EmitOptions& options) {
    world.emit(entity, pool, type, std::move(payload), options);
  }
  static void set_handover_delayed(World& world, Entity entity, Pool& pool, bool delayed) {
    world.set_handover_delayed(entity, pool, delayed);
  }
};

}  // namespace mayfly::detail
