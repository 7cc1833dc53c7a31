#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "change_applier.h"
#include "session/client_session.h"

namespace mayfly::detail {

/// Binds a typed World to a ClientSession's replica, which a server or a capture feeds.
class ClientWorld {
 public:
  /// `own_model` is this build's schema.
  ClientWorld(World& world, ClientSession& session, std::shared_ptr<const SchemaModel> own_model)
      : world_(world),
        replicator_(WorldAccess::replicator(world)),
        session_(session),
        own_model_(std::move(own_model)) {}

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] ClientSession& session() const { return session_; }
  [[nodiscard]] const SchemaModel& own_model() const { return *own_model_; }
  /// Null unless has_joined().
  [[nodiscard]] ChangeApplier* applier() { return applier_ ? &*applier_ : nullptr; }
  [[nodiscard]] bool has_joined() const { return applier_.has_value(); }

  /// For a client whose types are made at run time. Later servers must be compatible with `model`. Hold the connector's
  /// lock, unless the client has never connected.
  void adopt(std::shared_ptr<const SchemaModel> model);
  /// If it is set, the next join() calls it once with the server's schema, before any entity arrives.
  std::function<void(const std::shared_ptr<const SchemaModel>&)> on_first_schema;

  /// Posts Connected. The session must have a replica, which must be empty.
  void join(Connection connection, bool is_live);
  /// Removes every replicated entity, drops the replica and posts Disconnected. Also called when connecting fails.
  void leave(const Disconnected& end);

  [[nodiscard]] bool is_reconnecting() const;
  void set_reconnecting(bool reconnecting);

  /// Completes the outbox's frame with what game code has written since the last call.
  void collect_writes();

  // A replay calls these in place of collect_writes(). False means that the capture is malformed.
  /// Restores each value that game code has written since the last call.
  [[nodiscard]] bool undo_writes();
  /// Applies the writes and releases of a recorded PeerFrame.
  [[nodiscard]] bool repeat_frame(std::string_view frame);

 private:
  /// The server cannot move a child whose Position this client writes.
  void place_held_children();
  [[nodiscard]] HeldRows& held_rows() const { return session_.replica()->held_rows(); }
  [[nodiscard]] RowView sent_value(RowRef row) const { return held_rows().find(row)->sent.view(); }

  World& world_;
  Replicator& replicator_;
  ClientSession& session_;
  std::shared_ptr<const SchemaModel> own_model_;
  std::optional<ChangeApplier> applier_;
  RowChange change_;
};

}  // namespace mayfly::detail
