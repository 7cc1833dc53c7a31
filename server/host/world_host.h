#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "access/authority_balancer.h"
#include "access/authority_table.h"
#include "child_placer.h"
#include "column_batcher.h"
#include "interest/interests.h"
#include "logins.h"
#include "peers/entity_store.h"
#include "peers/room_peer.h"
#include "peers/ties.h"
#include "protocol/journal.h"
#include "routing/event_log.h"
#include "routing/router.h"
#include "saved_entities.h"
#include "world/host.h"
#include "world/replicator.h"

namespace mayfly::detail {

class PlayerRestorer;

/// Applies the changes that the server's own game code makes. They cannot be refused, so they bypass
/// ClientFrameApplier.
///
/// Inside a group, a change that can be fully undone is applied at once, and any other when the group commits.
class WorldHost final : public Host {
 public:
  struct Parts {
    Journal& journal;
    const PeerTable& peers;
    AuthorityTable& authorities;
    AuthorityBalancer& balancer;
    Router& router;
    EventLog& events;
    Ties& ties;
    SavedEntities& saved;
    Interests& interests;
    Hierarchy& hierarchy;
    const Fog& fog;
  };

  WorldHost(World& world, const Parts& parts, spdlog::logger& logger);

  void set_author(std::uint32_t system) override { journal_.set_author(system); }
  std::uint64_t create_entity() override;
  Result<std::uint64_t> create_entity(const EntityTemplate& entity, std::uint64_t id) override;
  void delete_entity(std::uint64_t entity) override;
  Result<> unload_entity(std::uint64_t entity) override;
  [[nodiscard]] Result<> check_unloading(std::uint64_t entity);
  void require_own(std::uint64_t entity, std::string_view action) const override;
  RowRef add_row(std::uint64_t entity, std::uint32_t table) override;
  void row_added(RowRef row) override;
  void remove_row(RowRef row) override;
  void commit_value(RowRef row) override;
  void assign_authority(RowRef row, Entity connection) override;
  Entity holder_of(RowRef row) override;
  void tie(std::uint64_t entity, Entity connection) override;
  std::optional<Entity> spawn_or_restore(Entity connection, const std::function<Entity()>& spawn) override;
  void count_player_systems(int change) override { player_system_count_ += change; }
  [[nodiscard]] std::string find_parent_fault(std::uint64_t child, EntityId parent) const override;
  [[nodiscard]] bool awaits_answer(std::uint64_t route) const override {
    return router_.awaited_from(PeerId::Server, route) != nullptr;
  }

  // These make components from their bytes, in the replica and in the world.
  struct NewRow {
    const ComponentType* type;
    RowChange change{};
    /// The encoded component. Empty unless its struct can hold fields that the row cannot.
    std::string bytes{};
  };
  using NewRows = std::vector<NewRow>;
  [[nodiscard]] Result<NewRows> decode(const EntityTemplate& entity) const;
  /// For values that were checked when they were saved. It leaves out the components that the schema lacks.
  [[nodiscard]] NewRows decode_saved(EntityTemplate entity) const;
  [[nodiscard]] bool can_decode_saved(const EntityTemplate& entity) const;
  void create_with(std::uint64_t entity, NewRows rows);
  void add_rows(std::uint64_t entity, NewRows rows);
  /// Creates those that are not in the world, and returns their ids.
  std::vector<std::uint64_t> create_saved(std::vector<SavedEntity> entities);

  /// Takes back the descendants of an entity that were spawned in this frame and have no key.
  void retract_new_descendants(std::uint64_t entity, const std::set<std::uint64_t>& spawned);
  // These three are for an entity spawned in this frame. Its handle, ties, local components and assignments are kept.
  void change_id(std::uint64_t entity, std::uint64_t id);
  /// Keeps the entity's own Access and Interest, and any component with an assignment that `saved` lacks.
  void replace_values(std::uint64_t entity, EntityTemplate saved);
  /// Here the handle is not kept: `entity` is discarded, and `other` takes its place.
  void merge(std::uint64_t entity, std::uint64_t other);

  /// Copies this frame's write to the replica, if the entity has the component and the server writes it.
  void commit_written(std::uint64_t entity, std::uint32_t component);
  /// Returns the entity's key, including a write made in this frame, or an empty string.
  [[nodiscard]] std::string key_of(std::uint64_t entity);
  /// Null unless there is a store.
  [[nodiscard]] EntityStore* entity_store() const { return saved_.entity_store(); }
  [[nodiscard]] bool is_tied(std::uint64_t entity) const { return ties_.is_tied(entity); }
  /// Unlike tie(), this keeps the entity's other ties.
  void add_tie(std::uint64_t entity, PeerId peer);
  [[nodiscard]] bool has_keyed_tie(PeerId client);
  /// True if a client of this name has left, and a keyed entity tied to it has not been unloaded yet.
  [[nodiscard]] bool is_logging_out(const std::string& name);
  /// True while the entities of a client that has left have yet to be removed.
  [[nodiscard]] bool has_departed_clients() const { return !departed_.empty(); }
  [[nodiscard]] KeyIndex& key_index() { return saved_.index(); }
  [[nodiscard]] Logins& logins() { return logins_; }
  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] const Projection& projection() const { return projection_; }

  /// None for a connection that has ended.
  [[nodiscard]] std::optional<PeerId> peer_of(Entity connection) const;
  /// Also posts Connected.
  void client_joined(const RoomPeer& client);
  void client_left(const RoomPeer& client);

  // For a world that servers share.
  void remote_client_joined(const RoomPeer& client) { peers_[client.connection()] = client.id(); }
  /// Its children stay, since their owner says what becomes of them.
  void remove_copy(std::uint64_t entity, RemovalReason reason);
  void remove_copied_row(RowRef row);
  /// Ends an entity's tie to a client that has left, at the end of this tick.
  void end_tie_soon(std::uint64_t entity) { add_tie(entity, departed_peer); }
  /// Removes the entity if it shared the lifetime of `parent`, which another server has removed.
  void follow_removed_parent(std::uint64_t entity, std::uint64_t parent, RemovalReason reason);

  /// Applies game code's writes, events, answers and assignments. The caller then submits the outbox's requests, and
  /// clears it.
  void flush(TimePoint now);
  /// Makes each child follow what has happened to its parent.
  void update_children();
  /// Call it after flush(), once systems have seen Disconnected. A client's tied entities stay until workers have
  /// answered its last requests.
  void remove_tied_entities();

 private:
  /// A placeholder for a peer that has left. No real peer has this id.
  static constexpr PeerId departed_peer{~std::uint64_t{0}};

  [[nodiscard]] WriteGroups& groups() const { return replicator_.groups(); }
  void undo_creation_with_group(std::uint64_t entity);
  void retract_entity(std::uint32_t slot);
  void retract_row(RowRef row);
  /// Returns the rows' pending authority assignments, by component id.
  std::map<std::uint32_t, PeerId> retract_rows(std::uint64_t entity);
  void assign_all(std::uint64_t entity, const std::map<std::uint32_t, PeerId>& assignments);
  void redirect(std::uint64_t from, std::uint64_t to);

  void keep_last_value(RowRef row);
  void forget_row(RowRef row);
  void remove_entity(std::uint64_t entity, RemovalReason reason);
  /// Does nothing unless a group that has now ended removed the entity.
  void finish_removal(Entity entity);
  /// A player's own connection decides when it goes, and never its parent.
  [[nodiscard]] bool is_saved_character(std::uint64_t entity);
  /// Removes an entity and the descendants that share its lifetime, at once.
  void remove_family(std::uint64_t entity, RemovalReason reason);
  void remove_children(std::uint64_t entity, RemovalReason reason);
  void remove_row_in_group(RowRef row);
  void set_tie(std::uint64_t entity, PeerId peer);
  void end_tie(std::uint64_t entity, PeerId peer, const std::string& name);
  void end_requests_to_dropped_rows();
  void apply_assignments(TimePoint now);

  World& world_;
  Replicator& replicator_;
  Projection& projection_;
  Journal& journal_;
  Replica& replica_;
  const PeerTable& peer_table_;
  AuthorityTable& authorities_;
  AuthorityBalancer& balancer_;
  Router& router_;
  EventLog& events_;
  Ties& ties_;
  SavedEntities& saved_;
  Interests& interests_;
  Hierarchy& hierarchy_;
  spdlog::logger& logger_;

  std::unordered_map<Entity, PeerId> peers_;
  /// The names of clients that have left and may still have tied entities.
  std::map<PeerId, std::string> departed_;
  Logins logins_{replicator_, peer_table_, interests_};
  int player_system_count_ = 0;
  std::map<RowRef, PeerId> assignments_;
  std::vector<RowRef> dropped_rows_;
  /// Set while a PlayerSystem's function runs.
  PlayerRestorer* restorer_ = nullptr;
  std::map<Entity, RemovalReason> pending_removals_;
  RowChange change_;
  ColumnBatcher column_batcher_{journal_, projection_};
  ChildPlacer child_placer_;
};

}  // namespace mayfly::detail
