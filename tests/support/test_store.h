#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "store/open_tables.h"
#include "store/postgres_store.h"
#include "store/sqlite_database.h"

/// For a test of what only an SQLite file has.
#define SKIP_ON_POSTGRES() \
  if (::mayfly::test::is_on_postgres()) GTEST_SKIP() << "it is about an SQLite file"

// The store that tests use: world.db, or the PostgreSQL database that MAYFLY_TEST_STORE names.
namespace mayfly::test {

inline bool is_on_postgres() { return std::getenv("MAYFLY_TEST_STORE") != nullptr; }
inline std::string store_location() { return is_on_postgres() ? std::getenv("MAYFLY_TEST_STORE") : "world.db"; }

inline void run_sql(const std::string& sql) {
  if (!is_on_postgres()) return detail::SqliteDatabase("world.db", /*may_create=*/true).run_script(sql);
  detail::PostgresDatabase database({.url = detail::PostgresUrl::parse(store_location()).value()});
  database.run(sql.c_str());
  database.finish();
}

inline void erase_store() {
  for (const char* name : {"world.db", "world.db.commit"}) std::filesystem::remove(name);
  if (is_on_postgres()) run_sql("DROP SCHEMA IF EXISTS mayfly CASCADE");
}

inline void break_commits() {
  if (!is_on_postgres()) {
    const bool is_shared = detail::open_tables("world.db", /*is_reader=*/true)->is_shared();
    return run_sql(std::string("CREATE TRIGGER full BEFORE ") + (is_shared ? "UPDATE ON leases" : "INSERT ON summary") +
                   " BEGIN SELECT RAISE(FAIL, 'no room'); END");
  }
  run_sql("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no room'; END$$");
  run_sql("CREATE TRIGGER refusing BEFORE UPDATE ON leases EXECUTE FUNCTION refuse()");
}

inline void mend_commits() { run_sql(is_on_postgres() ? "DROP FUNCTION refuse CASCADE" : "DROP TRIGGER full"); }

/// No commit can end while the result lives.
inline std::unique_ptr<detail::Database> hold_commits() {
  if (!is_on_postgres()) {
    auto database = std::make_unique<detail::SqliteDatabase>("world.db", /*may_create=*/false);
    database->run("BEGIN IMMEDIATE");
    return database;
  }
  auto database = std::make_unique<detail::PostgresDatabase>(
      detail::PostgresDatabase::Options{.url = detail::PostgresUrl::parse(store_location()).value()});
  database->run("BEGIN");
  database->run("LOCK TABLE leases IN EXCLUSIVE MODE");
  database->finish();
  return database;
}

using StoreContents = std::map<std::uint64_t, detail::StoredEntity>;

/// What a crash would leave now.
inline StoreContents read_store(const std::string& location = store_location()) {
  const std::unique_ptr<detail::StoreTables> tables = detail::open_tables(location, /*is_reader=*/true);
  StoreContents contents;
  tables->transact([&] { tables->each_entity([&](detail::StoredEntity& entity) { contents[entity.id] = entity; }); });
  return contents;
}

}  // namespace mayfly::test
