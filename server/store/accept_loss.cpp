#include "postgres_url.h"
#include "store_file.h"
#include "store_tools.h"

namespace mayfly::detail {

std::string accept_store_loss(const std::string& store) {
  if (is_postgres_url(store))
    throw StoreError(ErrorCode::InvalidArgument, "only a store in an SQLite file can be found to have lost commits");
  StoreFile file(store, StoreFile::Role::Recoverer);
  if (file.loss().empty()) return "the store " + file.name() + " has lost no commit, and is left as it is";
  std::uint64_t count = 0;
  file.transact([&] {
    file.check_everything();
    count = file.database().number("SELECT count(*) FROM entities");
  });
  return "the store " + file.name() + " had lost data: " + file.loss() + ". It goes on with " + std::to_string(count) +
         (count == 1 ? " entity" : " entities");
}

}  // namespace mayfly::detail
