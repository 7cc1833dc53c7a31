#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "commit_guard.h"
#include "sqlite_database.h"
#include "store_lock.h"
#include "store_tables.h"

namespace mayfly::detail {

/// A store in an SQLite file.
class StoreFile final : public StoreTables {
 public:
  /// A store has at most one writer, and any number of concurrent readers. A Recoverer is a writer that may open a
  /// store that has lost commits. Its first transaction accepts the loss.
  enum class Role : std::uint8_t { Reader, Writer, Recoverer, InMemory };

  /// A writer creates the store if the file is absent or empty.
  StoreFile(const std::string& path, Role role);
  /// A writer clears the store's in-use flag.
  ~StoreFile() override;

  /// Describes the loss that a Recoverer found. Empty if there was none.
  [[nodiscard]] const std::string& loss() const { return loss_; }
  void discard_if_new() override;

  [[nodiscard]] SqliteDatabase& database() override { return *database_; }
  void transact(const std::function<void()>& work) override;
  /// Checks SQLite's pages and indexes, and that all rows belong to the same commit.
  void check_structure() override;
  [[nodiscard]] std::uint64_t format() override;
  void make_shared() override;

  void set_summary(const Summary& summary) override;
  [[nodiscard]] Scenery scenery() override;
  void set_scenery(const Scenery& scenery) override;
  void put_entity(std::uint64_t id, const std::string& key, Residence residence, const Placement& placement) override;
  void put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) override;
  void erase_entity(std::uint64_t id) override;
  void erase_value(std::uint64_t entity, std::uint32_t component) override;

 private:
  static std::unique_ptr<CommitGuard> guard_for(const std::string& path, Role role, std::unique_ptr<StoreLock>& lock);
  void check_format();
  void check_for_loss(bool is_blank);
  void start_writing(bool is_blank);
  void create_tables();
  void commit(const std::function<void()>& work, bool stays_in_use);
  void allow_parents();
  [[nodiscard]] std::uint64_t sum_rows();

  Role role_;
  /// Declared before `database_`, so that the lock outlives the connection. Null for a reader or an in-memory store.
  std::unique_ptr<StoreLock> lock_;
  /// Null for an in-memory store.
  std::unique_ptr<CommitGuard> guard_;
  std::unique_ptr<SqliteDatabase> database_;
  /// This transaction's change to CommitStamp::row_sum.
  std::uint64_t row_sum_change_ = 0;
  /// 0 until it has been read.
  std::uint64_t format_ = 0;
  std::string loss_;
  bool has_committed_ = false;
};

}  // namespace mayfly::detail
