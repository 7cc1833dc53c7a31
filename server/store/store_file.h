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

/// A store has format 1 until it holds a Parent.
inline constexpr std::uint32_t newest_store_format = 2;

/// The numbers are those in the file.
enum class Residence : std::uint8_t {
  Unloaded = 0,
  /// A server loads the entity into the world at start-up.
  Loaded = 1,
  /// It is loaded when its parent is.
  UnloadedWithParent = 2,
};

struct StoredEntity {
  std::uint64_t id = 0;
  Residence residence = Residence::Loaded;
  EntityTemplate values{};

  [[nodiscard]] bool is_loaded() const { return residence == Residence::Loaded; }
};

/// Whether the entity is saved with a parent, and so needs no Persistent of its own.
inline bool follows_parent(const EntityTemplate& entity) {
  const std::optional<Parent> parent = find_in<Parent>(entity);
  return parent && parent->entity.value != 0 && !parent->own_lifetime;
}

/// The tables of a store, as specified in docs/store-files.md. Every function may throw StoreError.
class StoreFile {
 public:
  /// A store has at most one writer, and any number of concurrent readers. A Recoverer is a writer that may open a
  /// store that has lost commits. Its first transaction accepts the loss.
  enum class Role : std::uint8_t { Reader, Writer, Recoverer, InMemory };

  struct Summary {
    /// No higher id has been used.
    std::uint64_t last_id = 0;
    std::uint64_t tick = 0;
    std::uint32_t data_version = 0;
  };

  /// A schema, and the components whose values may have been written under it.
  struct Origin {
    std::string descriptors;
    std::set<std::uint32_t> components;
  };

  /// A writer creates the store if the file is absent or empty.
  StoreFile(const std::string& path, Role role);
  StoreFile(StoreFile&&) = default;
  /// A writer clears the store's in-use flag.
  ~StoreFile();

  /// Describes the loss that a Recoverer found. Empty if there was none.
  [[nodiscard]] const std::string& loss() const { return loss_; }
  /// Deletes the store if this writer created it.
  void discard_if_new();

  [[nodiscard]] Database& database() { return database_; }
  [[nodiscard]] const std::string& name() const { return database_.name(); }

  /// Runs `work` in a transaction: it sees one snapshot, and its changes are committed atomically and durably.
  void transact(const std::function<void()>& work);

  /// Checks SQLite's pages and indexes, and that all rows belong to the same commit. Each row's own checksum is checked
  /// when the row is read.
  void check_structure();
  /// check_structure(), and then reads every row.
  void check_everything();

  [[nodiscard]] std::uint64_t format() { return database_.number("PRAGMA user_version"); }
  [[nodiscard]] Summary summary();
  void set_summary(const Summary& summary);
  /// Oldest first.
  [[nodiscard]] std::vector<Origin> origins();
  void set_origins(const std::vector<Origin>& origins);

  /// The id given to each non-Persistent entity of a world file, keyed by a number that identifies it in that file.
  using Scenery = std::map<std::uint64_t, std::uint64_t>;
  [[nodiscard]] Scenery scenery();
  void set_scenery(const Scenery& scenery);

  /// By ascending id. `visit` must not change the store.
  void each_entity(const std::function<void(StoredEntity&)>& visit);
  [[nodiscard]] std::optional<StoredEntity> find(std::uint64_t id);
  /// The oldest entity with this key, if any, and then the entities that were unloaded together with it.
  [[nodiscard]] std::vector<StoredEntity> find_key(const std::string& key);
  /// Empty if there is none.
  [[nodiscard]] std::string value_of(std::uint64_t entity, std::uint32_t component);

  /// The entity must have a valid Persistent or Parent, and must not be in the store yet.
  void add(const StoredEntity& entity);
  void put_entity(std::uint64_t id, const std::string& key, Residence residence);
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
  void add_unloaded_children(std::uint64_t parent, std::vector<StoredEntity>& family);
  [[nodiscard]] std::uint64_t sum_rows();
  void read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit);

  Role role_;
  /// Declared before `database_`, so that the lock outlives the connection. Null for a reader or an in-memory store.
  std::unique_ptr<StoreLock> lock_;
  /// Null for an in-memory store.
  std::unique_ptr<CommitGuard> guard_;
  Database database_;
  /// This transaction's change to CommitStamp::row_sum. On the heap, because an SQL function holds its address.
  std::unique_ptr<std::uint64_t> row_sum_change_ = std::make_unique<std::uint64_t>();
  std::string loss_;
  bool has_committed_ = false;
};

}  // namespace mayfly::detail
