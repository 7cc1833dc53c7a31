#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mayfly/schema/row.h>
#include "base/flat_map.h"
#include "base/id_map.h"
#include "mayfly/core/bulk_vector.h"
#include "row_list.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Never reused by a server. A client uses only two: one for itself, and Server for every other peer.
enum class PeerId : std::uint64_t { Server = 0 };

/// One of the servers that share a world, numbered from 1. No number is reused while the world runs.
using ServerId = std::uint32_t;

/// In a shared world, a client's id has its server's number from this bit up.
inline constexpr unsigned server_id_shift = 40;
inline constexpr std::uint64_t other_server_flag = std::uint64_t{1} << 62U;

/// Another server's own world, as a peer of this one.
constexpr PeerId peer_of_server(ServerId server) {
  return PeerId{other_server_flag | std::uint64_t{server} << server_id_shift};
}
constexpr bool is_other_server(PeerId peer) { return (static_cast<std::uint64_t>(peer) >> 62U) == 1; }
constexpr bool is_server(PeerId peer) { return peer == PeerId::Server || is_other_server(peer); }
/// The server that a client is connected to, or that the peer is.
constexpr ServerId server_of(PeerId peer) {
  return static_cast<ServerId>((static_cast<std::uint64_t>(peer) & ~other_server_flag) >> server_id_shift);
}

/// A row that has been written in this tick.
struct WrittenRow {
  std::uint32_t place;
  /// Where its columns from before this tick start, in a separate list.
  std::uint32_t offset;
};

/// How often a row that keeps changing is updated.
struct RowInterval {
  /// Longer intervals are sent as this one, which bounds how far in the past a client draws.
  static constexpr std::uint32_t max_ticks = 31;

  static RowInterval from_wire(std::uint32_t number) {
    return {static_cast<std::uint8_t>(std::clamp<std::uint32_t>(number / 2, 1, max_ticks)), number % 2 != 0};
  }
  [[nodiscard]] std::uint32_t to_wire() const { return 2U * ticks + (is_merged ? 1 : 0); }
  bool operator==(const RowInterval&) const = default;

  std::uint8_t ticks = 1;
  /// The cause is a rate cap or a budget, and not the row's writer.
  bool is_merged = false;
};

struct RowInfo {
  /// 0 while the place is vacant.
  std::uint64_t entity = 0;
  PeerId writer = PeerId::Server;
  std::uint64_t epoch = 0;
  /// The entity's slot.
  std::uint32_t slot = 0;
  /// On a server, that of the row's writer. On a client, as the server has told it.
  RowInterval interval{};
};

/// Each entity has a dense slot number, so that other per-entity state can be stored in arrays.
struct alignas(64) EntityRecord {
  /// 0 while the slot is vacant.
  std::uint64_t id = 0;
  RowList rows;
  /// Removed, but still readable.
  bool detached = false;
  /// Not 0 for a read-only copy of another server's entity.
  ServerId owner = 0;
};
static_assert(sizeof(EntityRecord) == 64);

/// The rows of one component. The server picks each row's place, and the packed block addresses rows by it.
class Table {
 public:
  /// A client rejects larger places, since the highest place sets the size of its table.
  static constexpr std::uint32_t max_places = 1U << 24U;

  explicit Table(const ComponentType& type)
      : type_(&type), column_count_(type.columns.size()), blob_count_(type.blobs.size()) {}

  [[nodiscard]] const ComponentType& type() const { return *type_; }
  [[nodiscard]] std::uint32_t place_count() const { return static_cast<std::uint32_t>(infos_.size()); }
  [[nodiscard]] std::size_t column_count() const { return column_count_; }
  [[nodiscard]] std::uint32_t row_count() const { return row_count_; }
  [[nodiscard]] bool occupied(std::uint64_t place) const { return place < occupied_.size() && occupied_[place] != 0; }
  /// The row starts with default values.
  void occupy(std::uint32_t place, const RowInfo& info);
  /// Adds vacant places until there are this many.
  void grow(std::size_t place_count);
  void vacate(std::uint32_t place);

  [[nodiscard]] RowInfo& info(std::uint32_t place) { return infos_[place]; }
  [[nodiscard]] const RowInfo& info(std::uint32_t place) const { return infos_[place]; }

  [[nodiscard]] std::span<std::int64_t> columns(std::uint32_t place) {
    return {cells_.data() + place * column_count_ * 2, column_count_};
  }
  /// Each column's last change, from which the packed block predicts the next.
  [[nodiscard]] std::span<std::int64_t> steps(std::uint32_t place) {
    return {columns(place).data() + column_count_, column_count_};
  }
  /// For loops over many rows: a row's columns and then its steps start at `place * stride()`.
  [[nodiscard]] std::int64_t* cells() { return cells_.data(); }
  [[nodiscard]] std::size_t stride() const { return column_count_ * 2; }
  [[nodiscard]] std::span<std::string> blobs(std::uint32_t place) {
    return {blobs_.data() + place * blob_count_, blob_count_};
  }
  [[nodiscard]] RowView view(std::uint32_t place) const {
    return {{cells_.data() + place * column_count_ * 2, column_count_},
            {blobs_.data() + place * blob_count_, blob_count_}};
  }

 private:
  const ComponentType* type_;
  std::size_t column_count_;
  std::size_t blob_count_;
  /// A row's columns and steps are adjacent, because every update touches both.
  BulkVector<std::int64_t> cells_;
  BulkVector<std::string> blobs_;
  BulkVector<RowInfo> infos_;
  /// Separate from `infos_`, so that decoding need not load those.
  std::vector<std::uint8_t> occupied_;
  std::uint32_t row_count_ = 0;
};

/// A world as rows, with no C++ game types: the authoritative state on the server, and the last received on a client.
class Replica {
 public:
  explicit Replica(std::shared_ptr<const SchemaModel> model);

  [[nodiscard]] const SchemaModel& model() const { return *model_; }
  [[nodiscard]] const std::shared_ptr<const SchemaModel>& shared_model() const { return model_; }
  [[nodiscard]] std::span<Table> tables() { return tables_; }
  [[nodiscard]] Table& table(std::uint32_t index) { return tables_[index]; }
  [[nodiscard]] const ComponentType& type(RowRef row) const { return tables_[row.table].type(); }
  [[nodiscard]] RowInfo& info(RowRef row) { return tables_[row.table].info(row.place); }
  [[nodiscard]] RowView view(RowRef row) const { return tables_[row.table].view(row.place); }

  /// The slot of each id.
  [[nodiscard]] const IdMap& entities() const { return entities_; }
  [[nodiscard]] std::uint32_t slot_count() const { return static_cast<std::uint32_t>(records_.size()); }
  [[nodiscard]] const EntityRecord& record(std::uint32_t slot) const { return records_[slot]; }
  [[nodiscard]] std::optional<std::uint32_t> slot_of(std::uint64_t entity) const { return entities_.find(entity); }
  /// The entity must exist.
  [[nodiscard]] const RowList& rows_of(std::uint64_t entity) const { return records_[entities_.at(entity)].rows; }
  [[nodiscard]] std::optional<RowRef> find(std::uint64_t entity, std::uint32_t component_id) const;
  [[nodiscard]] std::optional<RowRef> find_in_slot(std::uint32_t slot, std::uint32_t component_id) const;

  /// Fetches into the cache the entities' records, and the values and infos of their rows.
  void prefetch_entities(std::span<const std::uint32_t> slots) const;

  void reserve_entities(std::size_t more);
  /// The slot that add_entity() will use.
  [[nodiscard]] std::uint32_t next_slot() const { return free_slots_.empty() ? slot_count() : free_slots_.back(); }
  /// False if the id is 0 or taken.
  [[nodiscard]] bool add_entity(std::uint64_t entity);
  /// False if there is no such entity, it has the component already, or the place is taken.
  [[nodiscard]] bool add_row(std::uint64_t entity, RowRef row);

  void set_owner(std::uint32_t slot, ServerId owner) {
    if (std::exchange(records_[slot].owner, owner) != owner) slots_with_new_owner_.push_back(slot);
  }
  /// Lists the slots whose owner has changed since the last call. Some may be listed twice, or be vacant by now.
  std::vector<std::uint32_t> take_slots_with_new_owner() { return std::exchange(slots_with_new_owner_, {}); }
  /// The new id must be unused. The caller must update each row's RowInfo.
  void change_id(std::uint32_t slot, std::uint64_t entity);

  // A detached row or entity can no longer be found, but stays readable until it is vacated.
  void detach_row(RowRef row);
  void reattach_row(RowRef row) { records_[info(row).slot].rows.push_back(row); }
  /// Returns the entity's slot.
  std::uint32_t detach_entity(std::uint64_t entity);
  void vacate(RowRef row) { tables_[row.table].vacate(row.place); }
  /// Also vacates the entity's rows.
  void vacate_slot(std::uint32_t slot);

 private:
  std::shared_ptr<const SchemaModel> model_;
  std::vector<Table> tables_;
  IdMap entities_;
  BulkVector<EntityRecord> records_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<std::uint32_t> slots_with_new_owner_;
  /// The slot of the entity that last gained a row.
  std::uint32_t last_slot_ = 0;
};

}  // namespace mayfly::detail
