#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commit_guard.h"
#include "database.h"
#include "mayfly/reactive/standard.h"
#include "store_lock.h"

namespace mayfly::detail {

inline constexpr std::uint32_t store_format = 1;

struct StoredEntity {
  std::uint64_t id = 0;
  /// Whether a server brings it into the world at start-up.
  bool is_loaded = true;
  EntityTemplate values{};
};

/// The tables of a store, which docs/store-files.md specifies. All of it throws StoreError.
class StoreFile {
 public:
  /// There is one writer at a time, and any number of readers beside it. Only a Recoverer, which is a writer, opens a
  /// store that has lost commits, and its first transaction accepts the loss.
  enum class Role : std::uint8_t { Reader, Writer, Recoverer, InMemory };

  struct Summary {
    /// No id above it has been used.
    std::uint64_t last_id = 0;
    std::uint64_t tick = 0;
    std::uint32_t data_version = 0;
  };

  /// A schema, and the components whose values may have been written under it.
  struct Origin {
    std::string descriptors;
    std::set<std::uint32_t> components;
  };

  /// A writer makes the store if the file is absent or empty.
  StoreFile(const std::string& path, Role role);
  StoreFile(StoreFile&&) = default;
  /// A writer notes in the store that it is no longer in use.
  ~StoreFile();

  /// What a Recoverer found to be lost, in words; empty if nothing was.
  [[nodiscard]] const std::string& loss() const { return loss_; }
  /// Deletes the store if this writer has made it.
  void discard_if_new();

  [[nodiscard]] Database& database() { return database_; }
  [[nodiscard]] const std::string& name() const { return database_.name(); }

  /// `work` sees one state of the store, and all of its changes are on disk afterwards, or none.
  void transact(const std::function<void()>& work);

  /// Of the pages and indexes, and that the rows are those of one commit. Each row's checksum is checked when it is
  /// read.
  void check_structure();
  /// The same, and reads every row.
  void check_everything();

  [[nodiscard]] Summary summary();
  void set_summary(const Summary& summary);
  /// The latest is last.
  [[nodiscard]] std::vector<Origin> origins();
  void set_origins(const std::vector<Origin>& origins);

  /// The id of each entity that a world file has made and does not keep here, by a number that names it in the file.
  using Scenery = std::map<std::uint64_t, std::uint64_t>;
  [[nodiscard]] Scenery scenery();
  void set_scenery(const Scenery& scenery);

  /// By ascending id. `visit` must not change the store.
  void each_entity(const std::function<void(StoredEntity&)>& visit);
  [[nodiscard]] std::optional<StoredEntity> find(std::uint64_t id);
  /// The oldest that has it.
  [[nodiscard]] std::optional<StoredEntity> find_key(const std::string& key);
  /// Empty if there is none.
  [[nodiscard]] std::string value_of(std::uint64_t entity, std::uint32_t component);

  /// It must have a valid Persistent, and not be there yet.
  void add(const StoredEntity& entity);
  void put_entity(std::uint64_t id, const std::string& key, bool is_loaded);
  void put_value(std::uint64_t entity, std::uint32_t component, std::string_view value);
  void erase_entity(std::uint64_t id);
  void erase_value(std::uint64_t entity, std::uint32_t component);

 private:
  static std::unique_ptr<CommitGuard> guard_for(const std::string& path, Role role, std::unique_ptr<StoreLock>& lock);
  void check_format();
  void check_for_loss(bool is_blank);
  void start_writing(bool is_blank);
  void create_tables();
  void commit(const std::function<void()>& work, bool stays_in_use);
  [[nodiscard]] std::uint64_t sum_rows();
  void read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit);

  Role role_;
  /// Before the connection, so that it outlasts it. Null for a reader, and in memory.
  std::unique_ptr<StoreLock> lock_;
  /// Null in memory.
  std::unique_ptr<CommitGuard> guard_;
  Database database_;
  /// What this transaction has added to the sum of the rows' checksums. SQLite has its address.
  std::unique_ptr<std::uint64_t> row_sum_change_ = std::make_unique<std::uint64_t>();
  std::string loss_;
  bool has_committed_ = false;
};

}  // namespace mayfly::detail
