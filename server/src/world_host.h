#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "access/allotment.h"
#include "authorities.h"
#include "column_store.h"
#include "event_log.h"
#include "reactive/host.h"
#include "reactive/replicator.h"
#include "replica/journal.h"
#include "router.h"

namespace mayfly::detail {

/// Carries out what the server's own game code does. Nothing it does can be refused, so it skips Intake.
class WorldHost final : public Host {
 public:
  WorldHost(World& world, Journal& journal, const Roster& roster, Authorities& authorities, Allotment& allotment,
            Router& router, EventLog& events, spdlog::logger& logger);

  std::uint64_t create_entity() override;
  Result<std::uint64_t> create_entity(const EntityTemplate& entity, std::uint64_t id) override;
  void delete_entity(std::uint64_t entity) override;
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

  /// None for a connection that has ended.
  [[nodiscard]] std::optional<PeerId> peer_of(Entity connection) const;
  void client_joined(const Member& client) { peers_[client.connection()] = client.id(); }
  /// Deletes the entities that were tied to it.
  void client_left(const Member& client);

  /// Applies what game code has written, said and decided since the last call.
  void flush(TimePoint now);

 private:
  void store(RowRef row);
  void drop(RowRef row);
  void untie(std::uint64_t entity);
  void delete_tied_entities(PeerId peer);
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
};

}  // namespace mayfly::detail
