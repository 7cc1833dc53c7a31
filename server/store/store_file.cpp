#include "store_file.h"

#include <filesystem>
#include <ranges>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/files.h"
#include "base/paths.h"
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

constexpr const char* shared_tables = R"(
  PRAGMA user_version = 3;
  ALTER TABLE entities ADD COLUMN room TEXT NOT NULL DEFAULT '';
  ALTER TABLE entities ADD COLUMN local_id INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE entities ADD COLUMN local_name INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE entities ADD COLUMN holder INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX entities_by_room ON entities (room, local_id) WHERE loaded = 1 OR local_id <> 0;
  CREATE TABLE rooms (name TEXT PRIMARY KEY, type TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE seeded_keys (key TEXT NOT NULL);
  CREATE TABLE leases (epoch INTEGER PRIMARY KEY, room TEXT NOT NULL UNIQUE, host INTEGER NOT NULL,
                       commits INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE key_claims (hash INTEGER PRIMARY KEY, epoch INTEGER NOT NULL);
)";

/// Earlier releases created world-readable stores, and on Windows SQLite's own files get their folder's permissions.
void restrict_files(const StorePath& path) {
  for (const char* ending : store_suffixes) restrict_unless_shared_on_purpose(path.file(ending), path.file());
}

}  // namespace

StoreFile::StoreFile(const std::string& path, Role role)
    : role_(role),
      guard_(guard_for(path, role, lock_)),
      database_(role == Role::InMemory ? std::make_unique<SqliteDatabase>(SqliteDatabase::InMemory{})
                                       : std::make_unique<SqliteDatabase>(path, /*may_create=*/false)) {
  // Keep the WAL until the store is known to be intact, since a damaged WAL may still be repairable.
  database_->keep_log_on_close(guard_ && guard_->had_log());
  if (role != Role::Reader && database_->is_read_only())
    throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name() + ": it is read-only");
  const bool is_blank =
      database_->number("PRAGMA application_id") == 0 && database_->number("SELECT count(*) FROM sqlite_master") == 0;
  if (!is_blank) check_format();
  if (guard_) check_for_loss(is_blank);
  if (role != Role::Reader) {
    start_writing(is_blank);
    return;
  }
  check_format();
  database_->run_script("PRAGMA query_only = ON");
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
    std::filesystem::remove(to_path(files.file(commit_suffix)), ignored);
  return std::make_unique<CommitGuard>(std::move(files));
}

void StoreFile::check_for_loss(bool is_blank) {
  loss_ = guard_->find_loss(*database_, is_blank);
  if (loss_.empty() && !read_stamp(*database_).is_in_use) database_->keep_log_on_close(false);
  if (loss_.empty() || role_ == Role::Recoverer) return;
  throw StoreError(ErrorCode::Malformed, "the store " + name() + " has lost data: " + loss_ +
                                             ". Put its files back or restore a backup, or go on with what is left "
                                             "after `mayfly store accept-loss`");
}

void StoreFile::start_writing(bool is_blank) {
  if (guard_) restrict_files(guard_->path());
  database_->define("note_removed", [this](std::uint64_t checksum) { row_sum_change_ -= checksum; });
  database_->run_script("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864");
  if (is_blank) create_tables();
  database_->run_script("PRAGMA journal_mode = WAL");
  // This read makes SQLite create the WAL file.
  check_format();
  if (guard_) restrict_files(guard_->path());
}

void StoreFile::discard_if_new() {
  if (!lock_ || !lock_->has_made_file()) return;
  has_committed_ = false;
  // Windows does not delete a file that SQLite has open.
  database_->close();
  std::error_code ignored;
  for (const char* ending : store_suffixes | std::views::reverse)
    std::filesystem::remove(to_path(guard_->path().file(ending)), ignored);
}

void StoreFile::check_format() {
  if (database_->number("PRAGMA application_id") != application_id) {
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
  database_->run_script("BEGIN IMMEDIATE; PRAGMA application_id = " + std::to_string(application_id) +
                        "; PRAGMA user_version = 1;" + tables);
  set_summary({});
  database_->run("COMMIT");
}

void StoreFile::transact(const std::function<void()>& work) {
  if (role_ != Role::Reader) {
    commit(work, /*stays_in_use=*/true);
    return;
  }
  database_->run("BEGIN");
  format_ = 0;
  run_then(work, [this] { database_->roll_back(); });
}

void StoreFile::commit(const std::function<void()>& work, bool stays_in_use) {
  CommitStamp stamp;
  std::uint64_t last_id = 0;
  try {
    database_->run("BEGIN IMMEDIATE");
    const CommitStamp before = read_stamp(*database_);
    if (guard_ && !has_committed_) {
      Summary found = summary();
      found.last_id = guard_->safe_last_id(found.last_id, !loss_.empty());
      set_summary(found);
      if (loss_.empty()) guard_->begin_use(before.number, found.last_id);
    }
    row_sum_change_ = 0;
    work();
    stamp = {guard_ ? guard_->next_number(before) : before.number + 1, stays_in_use,
             before.number != 0 ? before.row_sum + row_sum_change_ : sum_rows()};
    write_stamp(*database_, stamp);
    last_id = summary().last_id;
    if (guard_) database_->require_in_place();
    database_->run("COMMIT");
  } catch (...) {
    database_->roll_back();
    format_ = 0;
    throw;
  }
  has_committed_ = true;
  database_->keep_log_on_close(false);
  if (guard_) guard_->record(*database_, stamp.number, last_id);
}

std::uint64_t StoreFile::sum_rows() {
  return database_->number("SELECT sum(checksum & 0xFFFFFFFF) FROM entities") +
         database_->number("SELECT sum(checksum & 0xFFFFFFFF) FROM components");
}

void StoreFile::check_structure() {
  if (Database::Rows verdict = database_->query("PRAGMA integrity_check(1)");
      verdict.next() && verdict.bytes(0) != "ok") {
    const std::string_view lines = verdict.bytes(0);
    database_->refuse_damage(std::string(lines.substr(lines.rfind('\n') + 1)));
  }
  const std::uint64_t stray =
      database_->number("SELECT entity FROM components WHERE entity NOT IN (SELECT id FROM entities)");
  if (stray != 0) database_->refuse_damage("entity " + std::to_string(stray) + " has components, but is not listed");
  if (const CommitStamp stamp = read_stamp(*database_); stamp.number != 0 && stamp.row_sum != sum_rows())
    database_->refuse_damage("its rows are not those of its last commit");
}

std::uint64_t StoreFile::format() {
  if (format_ == 0) format_ = database_->number("PRAGMA user_version");
  return format_;
}

void StoreFile::allow_parents() {
  if (format() != 1) return;
  database_->run_script("PRAGMA user_version = 2; CREATE INDEX children ON components (value) WHERE component = 8");
  format_ = 2;
}

void StoreFile::make_shared() {
  if (is_shared()) return;
  allow_parents();
  database_->run_script(shared_tables);
  format_ = shared_store_format;
  if (summary().last_id != 0) note_used_room("");
}

void StoreFile::set_summary(const Summary& summary) {
  const auto [last_id, tick, data_version] = summary;
  database_->run(
      "INSERT INTO summary (rowid, last_id, tick, data_version, checksum) VALUES (1, ?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET last_id = ?1, tick = ?2, data_version = ?3, checksum = ?4",
      last_id, tick, data_version, checksum_of({last_id, tick, data_version}));
}

auto StoreFile::scenery() -> Scenery {
  const bool has_table = database_->number("SELECT count(*) FROM sqlite_master WHERE name = 'scenery'") != 0;
  return has_table ? StoreTables::scenery() : Scenery{};
}

void StoreFile::set_scenery(const Scenery& scenery) {
  database_->run_script(
      "CREATE TABLE IF NOT EXISTS scenery (name INTEGER PRIMARY KEY, entity INTEGER NOT NULL, checksum INTEGER NOT "
      "NULL)");
  StoreTables::set_scenery(scenery);
}

void StoreFile::put_entity(std::uint64_t id, const std::string& key, Residence residence, const Placement& placement) {
  const auto loaded = static_cast<std::uint64_t>(residence);
  const std::uint64_t checksum = entity_checksum(id, key, residence, placement);
  if (is_shared()) {
    database_->run(
        "INSERT INTO entities VALUES (?1, ?2, nullif(?3, ''), ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET "
        "loaded = ?2, key = excluded.key, checksum = ?4, room = ?5, local_id = ?6, local_name = ?7, holder = ?8 "
        "WHERE note_removed(checksum)",
        id, loaded, Database::Text{key}, checksum, Database::Text{placement.room}, placement.local_id,
        placement.local_name, placement.holder);
  } else {
    database_->run(
        "INSERT INTO entities VALUES (?1, ?2, nullif(?3, ''), ?4) "
        "ON CONFLICT DO UPDATE SET loaded = ?2, key = excluded.key, checksum = ?4 WHERE note_removed(checksum)",
        id, loaded, Database::Text{key}, checksum);
  }
  row_sum_change_ += checksum;
}

void StoreFile::put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) {
  if (component == component_id<Parent>) allow_parents();
  const std::uint64_t checksum = checksum_of({entity, component}, value);
  database_->run(
      "INSERT INTO components VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET value = ?3, checksum = ?4 WHERE note_removed(checksum)",
      entity, component, value, checksum);
  row_sum_change_ += checksum;
}

void StoreFile::erase_entity(std::uint64_t id) {
  database_->run("SELECT note_removed(checksum) FROM entities WHERE id = ?", id);
  database_->run("SELECT note_removed(checksum) FROM components WHERE entity = ?", id);
  StoreTables::erase_entity(id);
}

void StoreFile::erase_value(std::uint64_t entity, std::uint32_t component) {
  database_->run("SELECT note_removed(checksum) FROM components WHERE entity = ? AND component = ?", entity, component);
  StoreTables::erase_value(entity, component);
}

}  // namespace mayfly::detail
