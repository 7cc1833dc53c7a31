#include "memory_budget.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

/// Includes the entity's hash table entry.
constexpr std::size_t entity_bytes = 192;

std::size_t bytes_per_place(const Table& table) {
  return sizeof(RowInfo) + table.stride() * sizeof(std::int64_t) + table.type().blobs.size() * sizeof(std::string);
}

}  // namespace

Error MemoryBudget::error() const {
  return {ErrorCode::LimitExceeded,
          "the world would take over " + std::to_string(limit_) + " bytes, which is this client's max_world_bytes"};
}

bool MemoryBudget::admits_entities(std::size_t count) {
  const std::size_t free_slots = replica_.slot_count() - replica_.entities().size();
  return count <= free_slots || admits_bytes((count - free_slots) * entity_bytes);
}

bool MemoryBudget::admits_places(const Table& table, std::uint64_t place_count) {
  return place_count <= table.place_count() ||
         admits_bytes((place_count - table.place_count()) * bytes_per_place(table));
}

bool MemoryBudget::admits_bytes(std::size_t count) {
  at_most_ += count;
  if (at_most_ <= next_measuring_ || is_exceeded_) return !is_exceeded_;
  at_most_ = measure() + count;
  // A world that stays just below the limit must not be measured in every tick.
  next_measuring_ = std::max(limit_, at_most_ + limit_ / 16);
  is_exceeded_ = at_most_ > limit_;
  return !is_exceeded_;
}

bool MemoryBudget::reserve(std::size_t bytes) {
  const bool fits = admits_bytes(bytes);
  reserved_ += bytes;
  return fits;
}

void MemoryBudget::release(std::size_t bytes) {
  reserved_ -= bytes;
  at_most_ -= bytes;
}

std::size_t MemoryBudget::measure() const {
  // Strings and vectors keep their memory when they shrink, so count capacity.
  const std::size_t inline_capacity = std::string().capacity();
  std::size_t bytes = reserved_ + replica_.slot_count() * entity_bytes;
  for (std::uint32_t slot = 0; slot < replica_.slot_count(); ++slot) bytes += replica_.record(slot).rows.heap_bytes();
  for (Table& table : replica_.tables()) {
    bytes += table.place_count() * bytes_per_place(table);
    for (std::uint32_t place = 0; place < table.place_count() && !table.type().blobs.empty(); ++place) {
      for (const std::string& blob : table.blobs(place)) bytes += blob.capacity() - inline_capacity;
    }
  }
  return bytes;
}

}  // namespace mayfly::detail
