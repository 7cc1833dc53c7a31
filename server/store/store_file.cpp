#include "store_file.h"

#include <filesystem>
#include <ranges>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/then.h"
#include "checksum.h"
#include "store_error.h"

namespace mayfly::detail {
namespace {

/// "MFLY".
constexpr std::uint64_t application_id = 0x4D464C59;

constexpr const char* tables = R"(
  CREATE TABLE summary (last_id INTEGER NOT NULL, tick INTEGER NOT NULL, data_version INTEGER NOT NULL,
                        checksum INTEGER NOT NULL);
  CREATE TABLE schemas (id INTEGER PRIMARY KEY, descriptors BLOB NOT NULL, checksum INTEGER NOT NULL);
  CREATE TABLE origins (schema INTEGER NOT NULL, component INTEGER NOT NULL,
                        PRIMARY KEY (schema, component)) WITHOUT ROWID;
  CREATE TABLE entities (id INTEGER PRIMARY KEY, loaded INTEGER NOT NULL, key TEXT, checksum INTEGER NOT NULL);
  CREATE INDEX entities_by_key ON entities (key) WHERE key IS NOT NULL;
  CREATE TABLE components (entity INTEGER NOT NULL, component INTEGER NOT NULL, value BLOB NOT NULL,
                           checksum INTEGER NOT NULL, PRIMARY KEY (entity, component)) WITHOUT ROWID;
)";

/// Earlier releases created world-readable stores, so tighten those. Group-only access was set on purpose, and is kept.
void make_private(const StorePath& path) {
  namespace fs = std::filesystem;
  for (const char* ending : store_suffixes) {
    // The file may be absent, or owned by another user.
    std::error_code ignored;
    if ((fs::status(path.file(ending), ignored).permissions() & fs::perms::others_all) != fs::perms::none)
      fs::permissions(path.file(ending), fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                      ignored);
  }
}

}  // namespace

StoreFile::StoreFile(const std::string& path, Role role)
    : role_(role),
      guard_(guard_for(path, role, lock_)),
      database_(role == Role::InMemory ? Database::in_memory() : Database(path, /*may_create=*/false)) {
  // Keep the WAL until the store is known to be intact, since a damaged WAL may still be repairable.
  database_.keep_log_on_close(guard_ && guard_->had_log());
  if (role != Role::Reader && database_.is_read_only())
    throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name() + ": it is read-only");
  const bool is_blank =
      database_.number("PRAGMA application_id") == 0 && database_.number("SELECT count(*) FROM sqlite_master") == 0;
  if (!is_blank) check_format();
  if (guard_) check_for_loss(is_blank);
  if (role != Role::Reader) {
    start_writing(is_blank);
    return;
  }
  check_format();
  database_.run_script("PRAGMA query_only = ON");
}

StoreFile::~StoreFile() {
  if (!lock_ || !has_committed_) return;
  try {
    commit([] {}, /*stays_in_use=*/false);
  } catch (const StoreError& /*failure*/) {  // NOLINT(bugprone-empty-catch): equivalent to a crash
  }
}

std::unique_ptr<CommitGuard> StoreFile::guard_for(const std::string& path, Role role,
                                                  std::unique_ptr<StoreLock>& lock) {
  if (role == Role::InMemory) return nullptr;
  StorePath files(path);
  if (role == Role::Recoverer && !files.has("")) files.refuse("there is no such file");
  if (role != Role::Reader) lock = std::make_unique<StoreLock>(files);
  // Deleting the database file is how users start afresh, so drop the leftover .commit file.
  if (std::error_code ignored; lock && lock->has_made_file())
    std::filesystem::remove(files.file(commit_suffix), ignored);
  return std::make_unique<CommitGuard>(std::move(files));
}

void StoreFile::check_for_loss(bool is_blank) {
  loss_ = guard_->find_loss(database_, is_blank);
  if (loss_.empty() && !read_stamp(database_).is_in_use) database_.keep_log_on_close(false);
  if (loss_.empty() || role_ == Role::Recoverer) return;
  throw StoreError(ErrorCode::Malformed, "the store " + name() + " has lost data: " + loss_ +
                                             ". Put its files back or restore a backup, or go on with what is left "
                                             "after `mayfly store accept-loss`");
}

void StoreFile::start_writing(bool is_blank) {
  if (guard_) make_private(guard_->path());
  database_.define("note_removed", [change = row_sum_change_.get()](std::uint64_t checksum) { *change -= checksum; });
  database_.run_script("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864");
  if (is_blank) create_tables();
  database_.run_script("PRAGMA journal_mode = WAL");
  // This read makes SQLite create the WAL file.
  check_format();
}

void StoreFile::discard_if_new() {
  if (!lock_ || !lock_->has_made_file()) return;
  has_committed_ = false;
  std::error_code ignored;
  for (const char* ending : store_suffixes | std::views::reverse)
    std::filesystem::remove(guard_->path().file(ending), ignored);
}

void StoreFile::check_format() {
  if (database_.number("PRAGMA application_id") != application_id) {
    throw StoreError(ErrorCode::Malformed, name() + " is not a Mayfly store");
  }
  if (const std::uint64_t found = format(); found == 0 || found > newest_store_format) {
    throw StoreError(ErrorCode::Malformed, "the store " + name() + " has format " + std::to_string(found) +
                                               ", and this build knows only 1 to " +
                                               std::to_string(newest_store_format) + ": use a newer Mayfly");
  }
}

void StoreFile::create_tables() {
  // On failure the constructor throws, and closing the connection rolls back.
  database_.run_script("BEGIN IMMEDIATE; PRAGMA application_id = " + std::to_string(application_id) +
                       "; PRAGMA user_version = 1;" + tables);
  set_summary({});
  database_.run("COMMIT");
}

void StoreFile::transact(const std::function<void()>& work) {
  if (role_ != Role::Reader) {
    commit(work, /*stays_in_use=*/true);
    return;
  }
  database_.run("BEGIN");
  run_then(work, [this] { database_.roll_back(); });
}

void StoreFile::commit(const std::function<void()>& work, bool stays_in_use) {
  CommitStamp stamp;
  std::uint64_t last_id = 0;
  try {
    database_.run("BEGIN IMMEDIATE");
    const CommitStamp before = read_stamp(database_);
    if (guard_ && !has_committed_) {
      Summary found = summary();
      found.last_id = guard_->safe_last_id(found.last_id, !loss_.empty());
      set_summary(found);
      if (loss_.empty()) guard_->begin_use(before.number, found.last_id);
    }
    *row_sum_change_ = 0;
    work();
    stamp = {guard_ ? guard_->next_number(before) : before.number + 1, stays_in_use,
             before.number != 0 ? before.row_sum + *row_sum_change_ : sum_rows()};
    write_stamp(database_, stamp);
    last_id = summary().last_id;
    if (guard_) database_.require_in_place();
    database_.run("COMMIT");
  } catch (...) {
    database_.roll_back();
    throw;
  }
  has_committed_ = true;
  database_.keep_log_on_close(false);
  if (guard_) guard_->record(database_, stamp.number, last_id);
}

std::uint64_t StoreFile::sum_rows() {
  return database_.number("SELECT sum(checksum & 0xFFFFFFFF) FROM entities") +
         database_.number("SELECT sum(checksum & 0xFFFFFFFF) FROM components");
}

void StoreFile::check_structure() {
  if (Database::Rows verdict = database_.query("PRAGMA integrity_check(1)");
      verdict.next() && verdict.bytes(0) != "ok") {
    const std::string_view lines = verdict.bytes(0);
    database_.refuse_damage(std::string(lines.substr(lines.rfind('\n') + 1)));
  }
  const std::uint64_t stray =
      database_.number("SELECT entity FROM components WHERE entity NOT IN (SELECT id FROM entities)");
  if (stray != 0) database_.refuse_damage("entity " + std::to_string(stray) + " has components, but is not listed");
  if (const CommitStamp stamp = read_stamp(database_); stamp.number != 0 && stamp.row_sum != sum_rows())
    database_.refuse_damage("its rows are not those of its last commit");
}

void StoreFile::check_everything() {
  check_structure();
  std::ignore = summary();
  std::ignore = origins();
  std::ignore = scenery();
  each_entity([](const StoredEntity& /*checked*/) {});
}

auto StoreFile::summary() -> Summary {
  Database::Rows row = database_.query("SELECT last_id, tick, data_version, checksum FROM summary");
  if (!row.next() || row.number(3) != checksum_of({row.number(0), row.number(1), row.number(2)})) {
    database_.refuse_damage("its summary fails its checksum");
  }
  return {row.number(0), row.number(1), static_cast<std::uint32_t>(row.number(2))};
}

void StoreFile::set_summary(const Summary& summary) {
  const auto [last_id, tick, data_version] = summary;
  database_.run(
      "INSERT INTO summary (rowid, last_id, tick, data_version, checksum) VALUES (1, ?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET last_id = ?1, tick = ?2, data_version = ?3, checksum = ?4",
      last_id, tick, data_version, checksum_of({last_id, tick, data_version}));
}

auto StoreFile::origins() -> std::vector<Origin> {
  std::vector<Origin> origins;
  for (auto schemas = database_.query("SELECT id, descriptors, checksum FROM schemas ORDER BY id"); schemas.next();) {
    if (schemas.number(2) != checksum_of({schemas.number(0)}, schemas.bytes(1)))
      database_.refuse_damage("a schema fails its checksum");
    Origin& origin = origins.emplace_back(Origin{std::string(schemas.bytes(1)), {}});
    for (auto rows = database_.query("SELECT component FROM origins WHERE schema = ?", schemas.number(0));
         rows.next();) {
      origin.components.insert(static_cast<std::uint32_t>(rows.number(0)));
    }
  }
  return origins;
}

void StoreFile::set_origins(const std::vector<Origin>& origins) {
  database_.run_script("DELETE FROM schemas; DELETE FROM origins");
  std::uint64_t id = 0;
  for (const Origin& origin : origins) {
    ++id;
    database_.run("INSERT INTO schemas VALUES (?, ?, ?)", id, origin.descriptors,
                  checksum_of({id}, origin.descriptors));
    for (const std::uint32_t component : origin.components)
      database_.run("INSERT INTO origins VALUES (?, ?)", id, component);
  }
}

auto StoreFile::scenery() -> Scenery {
  Scenery scenery;
  if (database_.number("SELECT count(*) FROM sqlite_master WHERE name = 'scenery'") == 0) return scenery;
  for (auto rows = database_.query("SELECT name, entity, checksum FROM scenery"); rows.next();) {
    if (rows.number(2) != checksum_of({rows.number(0), rows.number(1)}))
      database_.refuse_damage("the id of a world file's entity fails its checksum");
    scenery[rows.number(0)] = rows.number(1);
  }
  return scenery;
}

void StoreFile::set_scenery(const Scenery& scenery) {
  database_.run_script(
      "CREATE TABLE IF NOT EXISTS scenery (name INTEGER PRIMARY KEY, entity INTEGER NOT NULL, checksum INTEGER NOT "
      "NULL);"
      "DELETE FROM scenery");
  for (const auto& [name, entity] : scenery)
    database_.run("INSERT INTO scenery VALUES (?, ?, ?)", name, entity, checksum_of({name, entity}));
}

void StoreFile::each_entity(const std::function<void(StoredEntity&)>& visit) {
  read_entities(database_.query("SELECT id, loaded, key, e.checksum, component, value, c.checksum "
                                "FROM entities e LEFT JOIN components c ON entity = id ORDER BY id"),
                visit);
}

std::optional<StoredEntity> StoreFile::find(std::uint64_t id) {
  std::optional<StoredEntity> found;
  read_entities(database_.query("SELECT id, loaded, key, e.checksum, component, value, c.checksum "
                                "FROM entities e LEFT JOIN components c ON entity = id WHERE id = ?",
                                id),
                [&found](StoredEntity& entity) { found = std::move(entity); });
  return found;
}

std::vector<StoredEntity> StoreFile::find_key(const std::string& key) {
  Database::Rows row = database_.query("SELECT id FROM entities WHERE key = CAST(? AS TEXT) ORDER BY id LIMIT 1", key);
  if (!row.next()) return {};
  std::vector<StoredEntity> family{find(row.number(0)).value()};
  // Breadth first, upwards and downwards. A file that has been edited may have a cycle.
  std::set<std::uint64_t> listed{family.front().id};
  for (std::size_t next = 0; next < family.size() && !family.front().is_loaded() && format() > 1; ++next) {
    std::vector<StoredEntity> relatives;
    if (family[next].residence == Residence::UnloadedWithParent) {
      std::optional<StoredEntity> parent = find(find_in<Parent>(family[next].values).value_or(Parent{}).entity.value);
      if (parent && !parent->is_loaded()) relatives.push_back(std::move(*parent));
    }
    add_unloaded_children(family[next].id, relatives);
    for (StoredEntity& relative : relatives) {
      if (listed.insert(relative.id).second) family.push_back(std::move(relative));
    }
  }
  return family;
}

// An encoded Parent starts with its parent's id, so an index on the values finds a parent's children.
void StoreFile::add_unloaded_children(std::uint64_t parent, std::vector<StoredEntity>& family) {
  static_assert(component_id<Parent> == 8);
  const std::string first = encode(Parent{.entity = {parent}}).value();
  const std::string last = first + '\xFF';
  read_entities(database_.query("SELECT id, loaded, key, e.checksum, component, value, c.checksum "
                                "FROM entities e LEFT JOIN components c ON entity = id WHERE loaded = 2 AND id IN "
                                "(SELECT entity FROM components INDEXED BY children "
                                "WHERE component = 8 AND value >= ? AND value < ?) ORDER BY id",
                                first, last),
                [&family](StoredEntity& child) { family.push_back(std::move(child)); });
}

std::string StoreFile::value_of(std::uint64_t entity, std::uint32_t component) {
  Database::Rows row =
      database_.query("SELECT value, checksum FROM components WHERE entity = ? AND component = ?", entity, component);
  if (!row.next()) return {};
  if (row.number(1) != checksum_of({entity, component}, row.bytes(0))) {
    database_.refuse_damage("entity " + std::to_string(entity) + " fails its checksum");
  }
  return std::string(row.bytes(0));
}

void StoreFile::add(const StoredEntity& entity) {
  put_entity(entity.id, find_in<Persistent>(entity.values).value_or(Persistent{}).key, entity.residence);
  for (const auto& [component, value] : entity.values.components) put_value(entity.id, component, value);
}

void StoreFile::put_entity(std::uint64_t id, const std::string& key, Residence residence) {
  const auto loaded = static_cast<std::uint64_t>(residence);
  const std::uint64_t checksum = checksum_of({id, loaded}, key);
  database_.run(
      "INSERT INTO entities VALUES (?1, ?2, nullif(CAST(?3 AS TEXT), ''), ?4) "
      "ON CONFLICT DO UPDATE SET loaded = ?2, key = excluded.key, checksum = ?4 WHERE note_removed(checksum)",
      id, loaded, key, checksum);
  *row_sum_change_ += checksum;
}

void StoreFile::put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) {
  if (component == component_id<Parent> && format() == 1)
    database_.run_script("PRAGMA user_version = 2; CREATE INDEX children ON components (value) WHERE component = 8");
  const std::uint64_t checksum = checksum_of({entity, component}, value);
  database_.run(
      "INSERT INTO components VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET value = ?3, checksum = ?4 WHERE note_removed(checksum)",
      entity, component, value, checksum);
  *row_sum_change_ += checksum;
}

void StoreFile::erase_entity(std::uint64_t id) {
  database_.run("SELECT note_removed(checksum) FROM entities WHERE id = ?", id);
  database_.run("SELECT note_removed(checksum) FROM components WHERE entity = ?", id);
  database_.run("DELETE FROM entities WHERE id = ?", id);
  database_.run("DELETE FROM components WHERE entity = ?", id);
}

void StoreFile::erase_value(std::uint64_t entity, std::uint32_t component) {
  database_.run("SELECT note_removed(checksum) FROM components WHERE entity = ? AND component = ?", entity, component);
  database_.run("DELETE FROM components WHERE entity = ? AND component = ?", entity, component);
}

void StoreFile::read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit) {
  for (bool has_row = rows.next(); has_row;) {
    StoredEntity entity{rows.number(0), static_cast<Residence>(rows.number(1))};
    bool is_whole = rows.number(3) == checksum_of({entity.id, rows.number(1)}, rows.bytes(2));
    for (; has_row && rows.number(0) == entity.id; has_row = rows.next()) {
      is_whole = is_whole && rows.number(6) == checksum_of({entity.id, rows.number(4)}, rows.bytes(5));
      entity.values.components.emplace(static_cast<std::uint32_t>(rows.number(4)), rows.bytes(5));
    }
    const auto& components = entity.values.components;
    if (!is_whole || !(components.contains(component_id<Persistent>) || components.contains(component_id<Parent>))) {
      database_.refuse_damage("entity " + std::to_string(entity.id) + " fails its checksum");
    }
    visit(entity);
  }
}

}  // namespace mayfly::detail
