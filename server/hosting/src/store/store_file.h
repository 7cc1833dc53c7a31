#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mayfly/reactive/standard.h"
#include "store/database.h"

namespace mayfly::detail {

inline constexpr std::uint32_t store_format = 1;

struct StoredEntity {
  std::uint64_t id = 0;
  /// Whether a server brings it into the world at start-up.
  bool is_loaded = true;
  EntityTemplate values{};
};

/// The tables of a store, which docs/store.md specifies. All of it throws StoreError.
class StoreFile {
 public:
  /// There is one writer at a time, and any number of readers beside it.
  enum class Role : std::uint8_t { Reader, Writer, InMemory };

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

  [[nodiscard]] Database& database() { return database_; }
  [[nodiscard]] const std::string& name() const { return database_.name(); }

  /// `work` sees one state of the store, and all of its changes are on disk afterwards, or none.
  void transact(const std::function<void()>& work);

  /// Of the pages and indexes. Each row's checksum is checked when it is read.
  void check_structure();

  [[nodiscard]] Summary summary();
  void set_summary(const Summary& summary);
  /// The latest is last.
  [[nodiscard]] std::vector<Origin> origins();
  void set_origins(const std::vector<Origin>& origins);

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
  using Lock = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static Lock lock(const std::string& path);
  void check_format();
  void create_tables();
  void read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit);

  /// First, so that it outlasts the connection.
  Lock lock_;
  Database database_;
};

}  // namespace mayfly::detail
