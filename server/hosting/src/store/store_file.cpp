#include "store/store_file.h"

#include <sys/file.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "core/printable.h"
#include "store/store_error.h"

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

/// SQLite notices damage to its own structures, but not to what they hold.
std::uint64_t checksum_of(std::initializer_list<std::uint64_t> numbers, std::string_view bytes = "") {
  uLong sum = 0;
  for (const std::uint64_t number : numbers) {
    std::array<Bytef, sizeof number> little_endian{};
    for (std::size_t byte = 0; byte < sizeof number; ++byte)
      little_endian[byte] = static_cast<Bytef>(number >> (8 * byte));
    sum = crc32_z(sum, little_endian.data(), little_endian.size());
  }
  return bytes.empty() ? sum : crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

StoreFile::StoreFile(const std::string& path, Role role)
    : lock_(role == Role::Writer ? lock(path) : Lock(nullptr, std::fclose)),
      database_(role == Role::InMemory ? Database::in_memory() : Database(path, role == Role::Writer)) {
  if (role == Role::Reader) {
    check_format();
    database_.run_script("PRAGMA query_only = ON");
    return;
  }
  if (database_.is_read_only())
    throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name() + ": it is read-only");
  const bool is_blank =
      database_.number("PRAGMA application_id") == 0 && database_.number("SELECT count(*) FROM sqlite_master") == 0;
  if (!is_blank) check_format();
  database_.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768;"
      "PRAGMA journal_size_limit = 67108864");
  if (is_blank) transact([this] { create_tables(); });
}

// On a file of its own, since closing any descriptor of the database would drop the locks that SQLite holds on it.
auto StoreFile::lock(const std::string& path) -> Lock {
  std::error_code unknown;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, unknown);
  const auto refusal = [&path](const std::string& cause) {
    return StoreError(ErrorCode::FileFailed, "cannot use the store " + printable(path) + ": " + cause);
  };
  if (unknown) throw refusal(unknown.message());
  if (std::filesystem::is_directory(real, unknown)) throw refusal("it is a folder");
  if (std::filesystem::is_other(real, unknown)) throw refusal("it is not a regular file");
  Lock file(std::fopen((real.string() + ".lock").c_str(), "ae"), std::fclose);
  if (!file) throw refusal("its lock file cannot be written: " + std::generic_category().message(errno));
  if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) {
    throw refusal(errno == EWOULDBLOCK ? "another server is using it" : std::generic_category().message(errno));
  }
  // SQLite would start afresh, and delete a log that may be all that is left.
  const auto has_content = [&unknown](const std::string& name) {
    return std::filesystem::file_size(name, unknown) != 0 && !unknown;
  };
  if (!has_content(real.string()) && has_content(real.string() + "-wal")) {
    throw refusal(
        "it is missing or empty, but its -wal file is not; restore a backup, or delete that too for a new store");
  }
  return file;
}

void StoreFile::check_format() {
  if (database_.number("PRAGMA application_id") != application_id) {
    throw StoreError(ErrorCode::Malformed, name() + " is not a Mayfly store");
  }
  if (const std::uint64_t format = database_.number("PRAGMA user_version"); format != store_format) {
    throw StoreError(ErrorCode::Malformed, "the store " + name() + " has format " + std::to_string(format) +
                                               ", and this build knows only " + std::to_string(store_format) +
                                               ": use a newer Mayfly");
  }
}

void StoreFile::create_tables() {
  database_.run_script("PRAGMA application_id = " + std::to_string(application_id) +
                       "; PRAGMA user_version = " + std::to_string(store_format) + ";" + tables);
  set_summary({});
}

void StoreFile::transact(const std::function<void()>& work) {
  try {
    database_.run(lock_ ? "BEGIN IMMEDIATE" : "BEGIN");
    work();
    if (lock_) database_.require_in_place();
    database_.run("COMMIT");
  } catch (...) {
    database_.roll_back();
    throw;
  }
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
  database_.run("REPLACE INTO summary (rowid, last_id, tick, data_version, checksum) VALUES (1, ?, ?, ?, ?)", last_id,
                tick, data_version, checksum_of({last_id, tick, data_version}));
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

std::optional<StoredEntity> StoreFile::find_key(const std::string& key) {
  Database::Rows row = database_.query("SELECT id FROM entities WHERE key = CAST(? AS TEXT) ORDER BY id LIMIT 1", key);
  return row.next() ? find(row.number(0)) : std::nullopt;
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
  put_entity(entity.id, find_in<Persistent>(entity.values).value().key, entity.is_loaded);
  for (const auto& [component, value] : entity.values.components) put_value(entity.id, component, value);
}

void StoreFile::put_entity(std::uint64_t id, const std::string& key, bool is_loaded) {
  const std::uint64_t loaded = is_loaded ? 1 : 0;
  database_.run("REPLACE INTO entities VALUES (?, ?, nullif(CAST(? AS TEXT), ''), ?)", id, loaded, key,
                checksum_of({id, loaded}, key));
}

void StoreFile::put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) {
  database_.run("REPLACE INTO components VALUES (?, ?, ?, ?)", entity, component, value,
                checksum_of({entity, component}, value));
}

void StoreFile::erase_entity(std::uint64_t id) {
  database_.run("DELETE FROM entities WHERE id = ?", id);
  database_.run("DELETE FROM components WHERE entity = ?", id);
}

void StoreFile::erase_value(std::uint64_t entity, std::uint32_t component) {
  database_.run("DELETE FROM components WHERE entity = ? AND component = ?", entity, component);
}

void StoreFile::read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit) {
  for (bool has_row = rows.next(); has_row;) {
    StoredEntity entity{rows.number(0), rows.number(1) != 0};
    bool is_whole = rows.number(3) == checksum_of({entity.id, rows.number(1)}, rows.bytes(2));
    for (; has_row && rows.number(0) == entity.id; has_row = rows.next()) {
      is_whole = is_whole && rows.number(6) == checksum_of({entity.id, rows.number(4)}, rows.bytes(5));
      entity.values.components.emplace(static_cast<std::uint32_t>(rows.number(4)), rows.bytes(5));
    }
    if (!is_whole || !entity.values.components.contains(component_id<Persistent>)) {
      database_.refuse_damage("entity " + std::to_string(entity.id) + " fails its checksum");
    }
    visit(entity);
  }
}

}  // namespace mayfly::detail
