// Takes the place of the files that need libpq. No URL can be parsed, so no PostgresDatabase is ever made.

#include "postgres_database.h"
#include "store_error.h"

namespace mayfly::detail {
namespace {

Error no_postgres() {
  return {ErrorCode::InvalidArgument,
          "this Mayfly was built without PostgreSQL (MAYFLY_WITH_POSTGRESQL), so the store must be a file"};
}

}  // namespace

Result<PostgresUrl> PostgresUrl::parse(const std::string& /*text*/) { return no_postgres(); }

PostgresDatabase::PostgresDatabase(Options options)
    : Database(options.url.text), options_(std::move(options)), connection_(nullptr, nullptr) {
  throw StoreError(no_postgres());
}

void PostgresDatabase::check_connection() { throw StoreError(no_postgres()); }
void PostgresDatabase::disconnect() { throw StoreError(no_postgres()); }
std::vector<std::string> PostgresDatabase::await_notifications(Duration /*time*/) { throw StoreError(no_postgres()); }
auto PostgresDatabase::sync() -> Response { throw StoreError(no_postgres()); }
void PostgresDatabase::execute(const char* /*sql*/, std::span<const Value> /*values*/) {
  throw StoreError(no_postgres());
}
auto PostgresDatabase::open_cursor(const char* /*sql*/, std::span<const Value> /*values*/) -> std::unique_ptr<Cursor> {
  throw StoreError(no_postgres());
}

}  // namespace mayfly::detail
