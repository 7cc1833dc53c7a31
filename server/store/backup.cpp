#include <filesystem>
#include <system_error>
#include <utility>

#include "base/printable.h"
#include "store_error.h"
#include "store_file.h"
#include "store_tools.h"
#include "whole_file.h"

namespace mayfly::detail {

void back_up_store(const std::string& store, const std::string& copy) {
  namespace fs = std::filesystem;
  std::error_code failure;
  // SQLite would replay a leftover WAL file over the copy.
  for (const std::string& name : {copy, copy + "-wal"}) {
    if (fs::exists(name, failure))
      throw StoreError(ErrorCode::FileFailed, printable(name) + " exists already, and is left as it is");
  }
  StoreFile file(store, StoreFile::Role::Reader);
  write_whole_file(copy, IfPresent::Refuse, [&](const std::string& temporary) {
    Database database(temporary, /*may_create=*/false);
    // No journal: a failed copy is discarded anyway, and its journal file would be left behind.
    database.run_script("PRAGMA journal_mode = OFF");
    file.transact([&] {
      file.check_everything();
      file.database().copy_to(database);
    });
    // Leave WAL mode, so that the backup can be read from a read-only volume.
    database.run_script("PRAGMA journal_mode = DELETE");
    CommitStamp stamp = read_stamp(database);
    if (std::exchange(stamp.is_in_use, false)) write_stamp(database, stamp);
  });
}

}  // namespace mayfly::detail
