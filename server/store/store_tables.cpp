#include "store_tables.h"

#include <tuple>
#include <utility>

#include "checksum.h"

namespace mayfly::detail {

void StoreTables::check_everything() {
  check_structure();
  std::ignore = summary();
  std::ignore = origins();
  std::ignore = scenery();
  each_entity([](const StoredEntity& /*checked*/) {});
}

auto StoreTables::summary() -> Summary {
  Database::Rows row = database().query("SELECT last_id, tick, data_version, checksum FROM summary");
  if (!row.next() || row.number(3) != checksum_of({row.number(0), row.number(1), row.number(2)})) {
    database().refuse_damage("its summary fails its checksum");
  }
  return {row.number(0), row.number(1), static_cast<std::uint32_t>(row.number(2))};
}

auto StoreTables::origins() -> std::vector<Origin> {
  std::vector<Origin> origins;
  for (auto schemas = database().query("SELECT id, descriptors, checksum FROM schemas ORDER BY id"); schemas.next();) {
    if (schemas.number(2) != checksum_of({schemas.number(0)}, schemas.bytes(1)))
      database().refuse_damage("a schema fails its checksum");
    Origin& origin = origins.emplace_back(Origin{std::string(schemas.bytes(1)), {}});
    for (auto rows = database().query("SELECT component FROM origins WHERE schema = ?", schemas.number(0));
         rows.next();) {
      origin.components.insert(static_cast<std::uint32_t>(rows.number(0)));
    }
  }
  return origins;
}

void StoreTables::set_origins(const std::vector<Origin>& origins) {
  database().run("DELETE FROM schemas");
  database().run("DELETE FROM origins");
  std::uint64_t id = 0;
  for (const Origin& origin : origins) {
    ++id;
    database().run("INSERT INTO schemas VALUES (?, ?, ?)", id, origin.descriptors,
                   checksum_of({id}, origin.descriptors));
    for (const std::uint32_t component : origin.components)
      database().run("INSERT INTO origins VALUES (?, ?)", id, component);
  }
}

auto StoreTables::scenery() -> Scenery {
  Scenery scenery;
  for (auto rows = database().query("SELECT name, entity, checksum FROM scenery"); rows.next();) {
    if (rows.number(2) != checksum_of({rows.number(0), rows.number(1)}))
      database().refuse_damage("the id of a world file's entity fails its checksum");
    scenery[rows.number(0)] = rows.number(1);
  }
  return scenery;
}

void StoreTables::set_scenery(const Scenery& scenery) {
  database().run("DELETE FROM scenery");
  for (const auto& [name, entity] : scenery)
    database().run("INSERT INTO scenery VALUES (?, ?, ?)", name, entity, checksum_of({name, entity}));
}

std::map<std::string, std::string> StoreTables::used_rooms() {
  std::map<std::string, std::string> types;
  if (!is_shared()) return types;
  for (auto rows = database().query("SELECT name, type FROM rooms"); rows.next();)
    types.emplace(rows.bytes(0), rows.bytes(1));
  return types;
}

std::set<std::string> StoreTables::seeded_keys() {
  std::set<std::string> keys;
  if (!is_shared()) return keys;
  for (auto rows = database().query("SELECT key FROM seeded_keys"); rows.next();) keys.emplace(rows.bytes(0));
  return keys;
}

void StoreTables::note_used_room(const std::string& room, const std::string& type) {
  database().run("INSERT INTO rooms VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET type = ?2", Database::Text{room},
                 Database::Text{type});
}

void StoreTables::note_seeded_key(const std::string& key) {
  database().run("INSERT INTO seeded_keys VALUES (?)", Database::Text{key});
}

// In pages, since libpq holds all of a query's rows in memory. The databases compare ids as signed numbers.
void StoreTables::each_entity(const std::function<void(StoredEntity&)>& visit) {
  for (std::uint64_t first = std::uint64_t{1} << 63U;;) {
    const std::uint64_t last = database().number(
        "SELECT max(id) FROM (SELECT id FROM entities WHERE id >= ? ORDER BY id LIMIT 10000) AS page", first);
    if (last == 0) return;
    read_entities(database().query(select_entities("id BETWEEN ? AND ?"), first, last), visit);
    if (last == INT64_MAX) return;
    first = last + 1;
  }
}

std::optional<StoredEntity> StoreTables::find(std::uint64_t id) {
  std::vector<StoredEntity> found = find_where("id = ?", id);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

// The sum keeps the planner from walking the ids in order until one has the key.
std::uint64_t StoreTables::id_of_key(const std::string& key) {
  return database().number("SELECT min(id + 0) FROM entities WHERE key = ?", Database::Text{key});
}

std::vector<StoredEntity> StoreTables::find_family(std::uint64_t id, bool even_if_loaded) {
  std::vector<StoredEntity> family = find_where("id = ?", id);
  if (family.empty() || format() == 1 || (family.front().is_loaded() && !even_if_loaded)) return family;
  // Breadth first, upwards and downwards. A store that has been edited may have a cycle.
  std::set<std::uint64_t> listed{id};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::vector<StoredEntity> relatives;
    if (family[next].residence == Residence::UnloadedWithParent) {
      std::optional<StoredEntity> parent = find_parent(family[next]);
      if (parent && !parent->is_loaded()) relatives.push_back(std::move(*parent));
    }
    const Residence residence = family[next].is_loaded() ? Residence::Loaded : Residence::UnloadedWithParent;
    for (StoredEntity& child : find_children(family[next], residence)) relatives.push_back(std::move(child));
    for (StoredEntity& relative : relatives) {
      if (listed.insert(relative.id).second) family.push_back(std::move(relative));
    }
  }
  return family;
}

std::optional<StoredEntity> StoreTables::find_parent(const StoredEntity& child) {
  const std::uint64_t parent = find_in<Parent>(child.values).value_or(Parent{}).entity.value;
  if (!is_shared()) return find(parent);
  std::vector<StoredEntity> found =
      find_where("room = ? AND local_id = ? AND local_id <> 0", Database::Text{child.placement.room}, parent);
  if (found.empty()) found = find_where("id = ? AND local_id = 0", parent);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

// An encoded Parent starts with its parent's id, so an index on the values finds a parent's children.
std::vector<StoredEntity> StoreTables::find_children(const StoredEntity& parent, Residence residence) {
  static_assert(component_id<Parent> == 8);
  const std::string first = encode(Parent{.entity = {parent.id_in_room()}}).value();
  const std::string last = first + '\xFF';
  std::vector<StoredEntity> children =
      find_where("id IN (SELECT entity FROM components WHERE component = 8 AND value >= ? AND value < ?)", first, last);
  std::erase_if(children, [&](const StoredEntity& child) {
    return child.residence != residence || !follows_parent(child.values) ||
           child.placement.room != parent.placement.room;
  });
  return children;
}

std::string StoreTables::value_of(std::uint64_t entity, std::uint32_t component) {
  Database::Rows row =
      database().query("SELECT value, checksum FROM components WHERE entity = ? AND component = ?", entity, component);
  if (!row.next()) return {};
  if (row.number(1) != checksum_of({entity, component}, row.bytes(0))) {
    database().refuse_damage("entity " + std::to_string(entity) + " fails its checksum");
  }
  return std::string(row.bytes(0));
}

void StoreTables::add(const StoredEntity& entity) {
  put_entity(entity.id, entity.key(), entity.residence, entity.placement);
  for (const auto& [component, value] : entity.values.components) put_value(entity.id, component, value);
}

void StoreTables::erase_entity(std::uint64_t id) {
  database().run("DELETE FROM entities WHERE id = ?", id);
  database().run("DELETE FROM components WHERE entity = ?", id);
}

void StoreTables::erase_value(std::uint64_t entity, std::uint32_t component) {
  database().run("DELETE FROM components WHERE entity = ? AND component = ?", entity, component);
}

std::uint64_t StoreTables::entity_checksum(std::uint64_t id, std::string_view key, Residence residence,
                                           const Placement& placement) {
  const std::uint64_t checksum = checksum_of({id, static_cast<std::uint64_t>(residence)}, key);
  return placement.is_in_room() ? checksum_of({checksum, placement.local_id, placement.local_name}, placement.room)
                                : checksum;
}

const char* StoreTables::select_entities(const char* condition) {
  const bool has_placements = is_shared();
  std::string& sql = selects_[{condition, has_placements}];
  if (sql.empty()) {
    sql = std::string("SELECT id, loaded, key, e.checksum, component, value, c.checksum, ") +
          (has_placements ? "room, local_id, local_name, holder" : "'', 0, 0, 0") +
          " FROM entities e LEFT JOIN components c ON entity = id WHERE " + condition + " ORDER BY id";
  }
  return sql.c_str();
}

void StoreTables::read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit) {
  for (bool has_row = rows.next(); has_row;) {
    StoredEntity entity{rows.number(0),
                        static_cast<Residence>(rows.number(1)),
                        {},
                        {std::string(rows.bytes(7)), rows.number(8), rows.number(9), rows.number(10)}};
    bool is_whole = rows.number(3) == entity_checksum(entity.id, rows.bytes(2), entity.residence, entity.placement) &&
                    rows.number(1) <= 2;
    for (; has_row && rows.number(0) == entity.id; has_row = rows.next()) {
      is_whole = is_whole && rows.number(6) == checksum_of({entity.id, rows.number(4)}, rows.bytes(5));
      entity.values.components.emplace(static_cast<std::uint32_t>(rows.number(4)), rows.bytes(5));
    }
    const auto& components = entity.values.components;
    if (!is_whole || !(components.contains(component_id<Persistent>) || components.contains(component_id<Parent>))) {
      database().refuse_damage("entity " + std::to_string(entity.id) + " fails its checksum");
    }
    visit(entity);
  }
}

Result<> try_transaction(StoreTables& tables, const std::function<void()>& work) {
  try {
    tables.transact(work);
    return {};
  } catch (const StoreError& failure) {
    return failure.error();
  } catch (...) {
    return Error{ErrorCode::FileFailed, "cannot use the store " + tables.name() + ": " + describe_exception()};
  }
}

}  // namespace mayfly::detail
