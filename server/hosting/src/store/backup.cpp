
#include <filesystem>
#include <system_error>

#include "core/printable.h"
#include "store/store_error.h"
#include "store/store_file.h"
#include "store/store_tools.h"
#include "store/whole_file.h"

namespace mayfly::detail {

void back_up_store(const std::string& store, const std::string& copy) {
  namespace fs = std::filesystem;
  std::error_code failure;
  // A log that was left there would be played over the copy.
  for (const std::string& name : {copy, copy + "-wal"}) {
    if (fs::exists(name, failure))
      throw StoreError(ErrorCode::FileFailed, printable(name) + " exists already, and is left as it is");
  }
  StoreFile file(store, StoreFile::Role::Reader);
  write_whole_file(copy, IfPresent::Refuse, [&](const std::string& draft) {
    Database database(draft, /*may_create=*/false);
    // A draft that fails is thrown away, and its journal would stay behind.
    database.run_script("PRAGMA journal_mode = OFF");
    // It holds players' data, so it is no easier to read than the store.
    fs::permissions(draft, fs::status(store).permissions() | fs::perms::owner_write);
    file.transact([&] {
      file.check_structure();
      std::ignore = file.summary();
      std::ignore = file.origins();
      file.each_entity([](const StoredEntity& /*checked*/) {});
      file.database().copy_to(database);
    });
    // With no log it can be read from a read-only volume.
    database.run_script("PRAGMA journal_mode = DELETE");
  });
}

}  // namespace mayfly::detail
