#include "open_tables.h"

#include "postgres_store.h"
#include "store_file.h"

namespace mayfly::detail {

std::unique_ptr<StoreTables> open_tables(const StoreLocation& location, bool is_reader) {
  if (!is_postgres_url(location.store))
    return std::make_unique<StoreFile>(location.store, is_reader ? StoreFile::Role::Reader : StoreFile::Role::Writer);
  Result<PostgresUrl> url = PostgresUrl::parse(location.store);
  if (!url) throw StoreError(url.error());
  auto store =
      std::make_unique<PostgresStore>(PostgresDatabase::Options{std::move(*url), location.password}, is_reader);
  store->open();
  return store;
}

}  // namespace mayfly::detail
