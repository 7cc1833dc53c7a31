#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "database.h"
#include "stored_entity.h"

namespace mayfly::detail {

/// A store has format 1 until it holds a Parent, and format 2 until it is shared by rooms.
inline constexpr std::uint32_t shared_store_format = 3;
inline constexpr std::uint32_t newest_store_format = 3;

/// The tables of a store, as specified in docs/store-files.md, in either database. Every function may throw StoreError.
class StoreTables {
 public:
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

  /// The id given to each non-Persistent entity of a world file, keyed by a number that identifies it in that file.
  using Scenery = std::map<std::uint64_t, std::uint64_t>;

  /// What concurrent transactions take turns at, in the order in which one transaction must take them.
  enum class Lock : std::uint8_t { RoomName = 1, Key, Summary };

  StoreTables() = default;
  StoreTables(const StoreTables&) = delete;
  StoreTables& operator=(const StoreTables&) = delete;
  virtual ~StoreTables() = default;

  [[nodiscard]] virtual Database& database() = 0;
  [[nodiscard]] const std::string& name() { return database().name(); }

  /// Runs `work` in a transaction, whose changes are committed atomically and durably. A reader sees one snapshot.
  virtual void transact(const std::function<void()>& work) = 0;
  /// Holds the lock until the transaction ends. A store with one writer needs none.
  virtual void lock(Lock /*kind*/, std::uint32_t /*number*/ = 0) {}
  /// Undoes the creation of the store, if this object created it. Do not use the store afterwards.
  virtual void discard_if_new() {}

  /// Checks what the rows' own checksums cannot. Those are checked when a row is read.
  virtual void check_structure() = 0;
  /// check_structure(), and then reads every row.
  void check_everything();

  [[nodiscard]] virtual std::uint64_t format() = 0;
  [[nodiscard]] bool is_shared() { return format() >= shared_store_format; }
  /// Raises the format to `shared_store_format`.
  virtual void make_shared() = 0;

  [[nodiscard]] Summary summary();
  virtual void set_summary(const Summary& summary) = 0;
  /// Oldest first.
  [[nodiscard]] std::vector<Origin> origins();
  void set_origins(const std::vector<Origin>& origins);
  [[nodiscard]] virtual Scenery scenery();
  virtual void set_scenery(const Scenery& scenery);
  // The next two are empty unless the store is shared.
  /// The type of each room whose store is not new, by its name.
  [[nodiscard]] std::map<std::string, std::string> used_rooms();
  /// The keys of the world files' entities that some room has created.
  [[nodiscard]] std::set<std::string> seeded_keys();
  void note_used_room(const std::string& room, const std::string& type = {});
  void note_seeded_key(const std::string& key);

  /// By ascending id. `visit` must not change the store.
  void each_entity(const std::function<void(StoredEntity&)>& visit);
  [[nodiscard]] std::optional<StoredEntity> find(std::uint64_t id);
  /// The entities that meet a literal SQL condition, by ascending id.
  template <class... Values>
  [[nodiscard]] std::vector<StoredEntity> find_where(const char* condition, const Values&... values) {
    std::vector<StoredEntity> found;
    read_entities(database().query(select_entities(condition), values...),
                  [&found](StoredEntity& entity) { found.push_back(std::move(entity)); });
    return found;
  }
  /// The oldest entity with this key, or 0.
  [[nodiscard]] std::uint64_t id_of_key(const std::string& key);
  /// The entity with this id, and then those that are loaded or unloaded together with it.
  [[nodiscard]] std::vector<StoredEntity> find_family(std::uint64_t id, bool even_if_loaded = false);
  /// Empty if there is none.
  [[nodiscard]] std::string value_of(std::uint64_t entity, std::uint32_t component);

  /// The entity must have a valid Persistent or Parent, and must not be in the store yet.
  void add(const StoredEntity& entity);
  virtual void put_entity(std::uint64_t id, const std::string& key, Residence residence,
                          const Placement& placement) = 0;
  virtual void put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) = 0;
  virtual void erase_entity(std::uint64_t id);
  virtual void erase_value(std::uint64_t entity, std::uint32_t component);

 protected:
  static std::uint64_t entity_checksum(std::uint64_t id, std::string_view key, Residence residence,
                                       const Placement& placement);

 private:
  const char* select_entities(const char* condition);
  std::optional<StoredEntity> find_parent(const StoredEntity& child);
  std::vector<StoredEntity> find_children(const StoredEntity& parent, Residence residence);
  void read_entities(Database::Rows rows, const std::function<void(StoredEntity&)>& visit);

  /// By their condition, and whether the store was shared.
  std::map<std::pair<const char*, bool>, std::string> selects_;
};

/// StoreTables::transact(), with any exception as the result.
Result<> try_transaction(StoreTables& tables, const std::function<void()>& work);

}  // namespace mayfly::detail
