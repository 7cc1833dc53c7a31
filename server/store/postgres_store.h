#pragma once

#include "postgres_database.h"
#include "store_tables.h"

namespace mayfly::detail {

/// One connection to a store in PostgreSQL, whose tables are in the schema `mayfly`.
class PostgresStore final : public StoreTables {
 public:
  PostgresStore(PostgresDatabase::Options options, bool is_reader)
      : database_(std::move(options)), is_reader_(is_reader) {}

  /// Checks the format. A writer creates the tables if there are none.
  void open();
  /// Waits until no other process is opening the store, and keeps them out until the transaction ends.
  void lock_for_opening();
  /// A random number that tells this store from others.
  [[nodiscard]] std::uint64_t fleet_id() { return database_.number("SELECT fleet FROM format"); }

  [[nodiscard]] PostgresDatabase& database() override { return database_; }
  void transact(const std::function<void()>& work) override;
  void lock(Lock kind, std::uint32_t number) override;
  void check_structure() override;
  [[nodiscard]] std::uint64_t format() override { return shared_store_format; }
  void make_shared() override {}

  void set_summary(const Summary& summary) override;
  void put_entity(std::uint64_t id, const std::string& key, Residence residence, const Placement& placement) override;
  void put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) override;

 private:
  [[nodiscard]] bool has_tables();

  PostgresDatabase database_;
  bool is_reader_;
};

}  // namespace mayfly::detail
