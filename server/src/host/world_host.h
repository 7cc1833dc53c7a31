#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "access/allotment.h"
#include "access/authorities.h"
#include "host/column_store.h"
#include "peers/archive.h"
#include "reactive/host.h"
#include "reactive/replicator.h"
#include "relay/event_log.h"
#include "relay/router.h"
#include "replica/journal.h"

namespace mayfly::detail {

/// Carries out what the server's own game code does. Nothing it does can be refused, so it skips Intake.
class WorldHost final : public Host {
 public:
  WorldHost(World& world, Journal& journal, const Roster& roster, Authorities& authorities, Allotment& allotment,
            Router& router, EventLog& events, spdlog::logger& logger);

  std::uint64_t create_entity() override;
  Result<std::uint64_t> create_entity(const EntityTemplate& entity, std::uint64_t id) override;
  void delete_entity(std::uint64_t entity) override;
  Result<> unload_entity(std::uint64_t entity) override;
  RowRef add_row(std::uint64_t entity, std::uint32_t table) override { return journal_.add_row(entity, table); }
  void remove_row(RowRef row) override;
  void assign_authority(RowRef row, Entity connection) override;
  Entity holder_of(RowRef row) override;
  void tie(std::uint64_t entity, Entity connection) override;
  [[nodiscard]] bool awaits_answer(std::uint64_t route) const override {
    return router_.awaited_from(PeerId::Server, route) != nullptr;
  }

  // These make components from their bytes, in the replica and in the world.
  using NewRows = std::vector<std::pair<const ComponentType*, RowChange>>;
  [[nodiscard]] Result<NewRows> decode(const EntityTemplate& entity) const;
  void create_with(std::uint64_t entity, NewRows rows);
  void add_rows(std::uint64_t entity, NewRows rows);

  /// Null unless there is a store.
  [[nodiscard]] Archive* archive() const { return archive_.get(); }
  void set_archive(std::unique_ptr<Archive> archive) { archive_ = std::move(archive); }
  [[nodiscard]] bool is_tied(std::uint64_t entity) const { return ties_.contains(entity); }

  /// None for a connection that has ended.
  [[nodiscard]] std::optional<PeerId> peer_of(Entity connection) const;
  void client_joined(const Member& client) { peers_[client.connection()] = client.id(); }
  /// Unloads or deletes the entities that were tied to it.
  void client_left(const Member& client);

  /// Applies what game code has written, said and decided since the last call.
  void flush(TimePoint now);

 private:
  void store(RowRef row);
  void drop(RowRef row);
  void remove_entity(std::uint64_t entity, RemovalReason reason);
  [[nodiscard]] bool has_key(std::uint64_t entity);
  void untie(std::uint64_t entity);
  void remove_tied_entities(PeerId peer);
  void apply_assignments(TimePoint now);

  World& world_;
  Replicator& replicator_;
  Journal& journal_;
  const Roster& roster_;
  Authorities& authorities_;
  Allotment& allotment_;
  Router& router_;
  EventLog& events_;
  spdlog::logger& logger_;

  std::unordered_map<Entity, PeerId> peers_;
  std::map<RowRef, PeerId> assignments_;
  std::vector<RowRef> dropped_rows_;
  std::unordered_map<std::uint64_t, PeerId> ties_;
  std::set<std::pair<PeerId, std::uint64_t>> ties_by_peer_;
  RowChange change_;
  ColumnStore column_store_{journal_, replicator_.projection()};
  std::unique_ptr<Archive> archive_;
};

}  // namespace mayfly::detail
