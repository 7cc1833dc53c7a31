#include "recovery.h"

#include <map>
#include <set>

#include "shared_store/lease_table.h"

namespace mayfly::detail {
namespace {

constexpr int max_arrivals_in_transfer = 5000;

struct Orphan {
  StoredEntity entity;
  bool is_scenery = false;
  bool is_tied = false;
};

/// By the id in the world.
using Orphans = std::map<std::uint64_t, Orphan>;

void find_scenery(StoreTables& tables, Orphans& orphans) {
  Database& database = tables.database();
  // Scenery that the game has made Persistent is an ordinary stored entity from now on.
  database.run(
      "DELETE FROM world_scenery WHERE holder NOT IN (SELECT epoch FROM leases) AND "
      "EXISTS (SELECT 1 FROM entities WHERE entities.id = stored_id)");
  for (auto rows =
           database.query("SELECT id, holder, value FROM world_scenery WHERE holder NOT IN (SELECT epoch FROM leases)");
       rows.next();) {
    Result<EntityTemplate> values = mayfly::decode<EntityTemplate>(rows.bytes(2));
    if (!values) database.refuse_damage("the scenery entity " + std::to_string(rows.number(0)) + " is malformed");
    orphans[rows.number(0)] = {{rows.number(0), Residence::Loaded, std::move(*values), {.holder = rows.number(1)}},
                               true};
  }
}

void find_tied(StoreTables& tables, std::uint64_t entity, Orphans& orphans) {
  Database& database = tables.database();
  const std::uint64_t stored_id = database.number(
      "SELECT id FROM entities WHERE room = ? AND local_id = ? AND local_id <> 0", Database::Text{""}, entity);
  for (StoredEntity& member : tables.find_family(stored_id != 0 ? stored_id : entity)) {
    const std::uint64_t holder = member.placement.holder;
    const bool is_held =
        holder == 0 || database.number("SELECT count(*) FROM leases WHERE epoch = ?", holder | 1U) != 0;
    if (is_held || member.is_loaded() || !member.placement.room.empty()) continue;
    const std::uint64_t id = member.id_in_room();
    orphans[id] = {std::move(member), false, true};
  }
}

/// That of its topmost ancestor, so that a family stays together. One with no position counts as at the origin.
Cell cell_of(const Orphan& orphan, const Orphans& orphans, const CellGrid& grid) {
  const Orphan* root = &orphan;
  for (int depth = 0; depth < max_parent_depth; ++depth) {
    const auto parent = orphans.find(find_in<Parent>(root->entity.values).value_or(Parent{}).entity.value);
    if (parent == orphans.end() || parent->second.is_tied) break;
    root = &parent->second;
  }
  const Position position = find_in<Position>(root->entity.values).value_or(Position{});
  return grid.cell_of(or_nowhere({position.x, position.y, position.z})).value_or(Cell{});
}

/// Leaves out those that another transaction has taken first.
void claim(Database& database, std::uint64_t epoch, Orphans& orphans) {
  for (const auto& [id, orphan] : orphans) {
    const std::uint64_t holder = orphan.entity.placement.holder;
    orphan.is_scenery
        ? database.run("UPDATE world_scenery SET holder = ? WHERE id = ? AND holder = ?", epoch, id, holder)
        : database.run("UPDATE entities SET holder = ? WHERE id = ? AND holder = ?", in_transit_to(epoch),
                       orphan.entity.id, holder);
  }
  std::set<std::pair<bool, std::uint64_t>> claimed;
  for (auto rows = database.query("SELECT CAST(1 AS bigint), id FROM world_scenery WHERE holder = ? UNION ALL "
                                  "SELECT CAST(0 AS bigint), id FROM entities WHERE holder = ?",
                                  epoch, in_transit_to(epoch));
       rows.next();)
    claimed.emplace(rows.number(0) != 0, rows.number(1));
  std::erase_if(orphans,
                [&](const auto& item) { return !claimed.contains({item.second.is_scenery, item.second.entity.id}); });
}

}  // namespace

void recover_entities(StoreTables& tables, const StoreQueue& store, const SchemaModel& model,
                      const RecoveryOrder& order) {
  Database& database = tables.database();
  // This also waits for an earlier attempt whose outcome is unknown.
  if (!LeaseTable(tables, store.registry()).lock(order.epoch)) return;
  std::uint64_t losses = 0;
  CellMap map;
  if (Database::Rows row = database.query("SELECT losses, cells FROM world"); row.next()) {
    losses = row.number(0);
    map = CellMap::decode(std::string(row.bytes(1)));
  }

  Orphans orphans;
  for (StoredEntity& entity : tables.find_where(
           "room = ? AND loaded = 1 AND (holder | 1) NOT IN (SELECT epoch FROM leases)", Database::Text{""})) {
    const std::uint64_t id = entity.id_in_room();
    orphans[id] = {std::move(entity)};
  }
  find_scenery(tables, orphans);
  for (const std::uint64_t entity : order.tied) find_tied(tables, entity, orphans);
  std::vector<std::uint64_t> others;
  for (const auto& [id, orphan] : orphans) {
    if (!orphan.is_tied && map.owner_of(cell_of(orphan, orphans, order.grid)) != order.server) others.push_back(id);
  }
  for (const std::uint64_t id : others) orphans.erase(id);
  if (!orphans.empty()) claim(database, order.epoch, orphans);

  std::uint64_t number = order.attempt << 20U;
  for (auto next = orphans.begin(); next != orphans.end();) {
    zone::Transfer transfer;
    KeptDetail kept;
    FinerValues finer_values;
    for (; next != orphans.end() && transfer.arrivals_size() < max_arrivals_in_transfer; ++next) {
      const auto& [entity, is_scenery, is_tied] = next->second;
      if (const ComponentType* type = find_unreadable(entity.values, model))
        database.refuse_damage(type->name + " of entity " + std::to_string(entity.id) + " does not decode");
      kept.note(entity.values, model, finer_values);
      zone::Arrival& arrival = *transfer.add_arrivals();
      arrival.mutable_state()->set_id(next->first);
      arrival.set_saved(mayfly::encode(entity.values).value());
      arrival.set_is_stored(!is_scenery);
      arrival.set_is_scenery(is_scenery);
    }
    transfer.set_number(++number);
    transfer.mutable_with_unknown_fields()->Add(kept.with_unknown_fields.begin(), kept.with_unknown_fields.end());
    transfer.mutable_with_finer_values()->Add(kept.with_finer_values.begin(), kept.with_finer_values.end());
    WorldTables(tables, store).add_transfer(order.server, order.server, transfer);
  }
  database.run("UPDATE world_servers SET recovered = ? WHERE id = ?", losses, order.server);
}

}  // namespace mayfly::detail
