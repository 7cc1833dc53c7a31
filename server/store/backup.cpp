#include <filesystem>
#include <system_error>
#include <utility>

#include "base/paths.h"
#include "base/printable.h"
#include "postgres_url.h"
#include "store_error.h"
#include "store_file.h"
#include "store_tools.h"
#include "whole_file.h"

namespace mayfly::detail {
namespace {

void copy_pages(StoreFile& file, SqliteDatabase& copy) {
  file.transact([&] {
    file.check_everything();
    file.database().copy_to(copy);
  });
}

void copy_rows(StoreTables& tables, SqliteDatabase& copy, const std::string& scratch) {
  StoreFile file(scratch, StoreFile::Role::Writer);
  const std::shared_ptr<void> discard(nullptr, [&file](void* /*nothing*/) { file.discard_if_new(); });
  tables.transact([&] {
    tables.check_structure();
    file.transact([&] {
      file.make_shared();
      file.set_summary(tables.summary());
      file.set_origins(tables.origins());
      file.set_scenery(tables.scenery());
      for (const auto& [room, type] : tables.used_rooms()) file.note_used_room(room, type);
      for (const std::string& key : tables.seeded_keys()) file.note_seeded_key(key);
      tables.each_entity([&file](const StoredEntity& entity) { file.add(entity); });
    });
  });
  file.database().copy_to(copy);
}

}  // namespace

void back_up_store(const StoreLocation& store, const std::string& copy) {
  namespace fs = std::filesystem;
  if (is_postgres_url(copy))
    throw StoreError(ErrorCode::InvalidArgument, "a backup is a file: to fill PostgreSQL, use export and import");
  std::error_code failure;
  // SQLite would replay a leftover WAL file over the copy.
  for (const std::string& name : {copy, copy + "-wal"}) {
    if (fs::exists(to_path(name), failure))
      throw StoreError(ErrorCode::FileFailed, printable(name) + " exists already, and is left as it is");
  }
  const std::unique_ptr<StoreTables> tables = open_tables(store, /*is_reader=*/true);
  write_whole_file(copy, IfPresent::Refuse, [&](const std::string& temporary) {
    SqliteDatabase database(temporary, /*may_create=*/false);
    // No journal: a failed copy is discarded anyway, and its journal file would be left behind.
    database.run_script("PRAGMA journal_mode = OFF");
    is_postgres_url(store.store) ? copy_rows(*tables, database, temporary + ".rows")
                                 : copy_pages(static_cast<StoreFile&>(*tables), database);
    // Leave WAL mode, so that the backup can be read from a read-only volume.
    database.run_script("PRAGMA journal_mode = DELETE");
    CommitStamp stamp = read_stamp(database);
    if (std::exchange(stamp.is_in_use, false)) write_stamp(database, stamp);
  });
}

}  // namespace mayfly::detail
