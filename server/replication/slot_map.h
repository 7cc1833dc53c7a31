#pragma once

#include <cstdint>
#include <optional>

#include "base/flat_map.h"
#include "mayfly/core/bulk_vector.h"

namespace mayfly::detail {

/// A map from entity slots. It is an array for a client that sees most of the world, and a hash table for any other.
template <class Value>
class SlotMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The result is valid until the map changes.
  [[nodiscard]] Value* find(std::uint32_t slot) {
    if (is_array_) return slot < array_.size() && array_[slot] ? &*array_[slot] : nullptr;
    const auto found = table_.find(slot);
    return found != table_.end() ? &found.value() : nullptr;
  }
  [[nodiscard]] const Value* find(std::uint32_t slot) const { return const_cast<SlotMap*>(this)->find(slot); }
  /// The slot must be in the map.
  [[nodiscard]] Value& at(std::uint32_t slot) { return is_array_ ? array_[slot].value() : table_.at(slot); }

  /// The slot must not be in the map.
  Value& insert(std::uint32_t slot, const Value& value) {
    ++size_;
    if (!is_array_) return table_[slot] = value;
    set_item(array_, slot, std::optional(value));
    return at(slot);
  }

  /// The slot must be in the map.
  void erase(std::uint32_t slot) {
    --size_;
    is_array_ ? array_[slot].reset() : void(table_.erase(slot));
  }

  /// Calls `visit(slot, value)`, in no particular order.
  template <class Visit>
  void each(Visit visit) const {
    for (std::uint32_t slot = 0; slot < array_.size(); ++slot) {
      if (const std::optional<Value>& value = array_[slot]) visit(slot, *value);
    }
    for (const auto& [slot, value] : table_) visit(slot, value);
  }

  void reserve_array(std::size_t slot_count) { array_.reserve(slot_count); }

  void use_hash_table() {
    if (!is_array_) return;
    FlatMap<std::uint32_t, Value> table;
    each([&table](std::uint32_t slot, const Value& value) { table[slot] = value; });
    table_.swap(table);
    BulkVector<std::optional<Value>>().swap(array_);
    is_array_ = false;
  }

 private:
  bool is_array_ = true;
  std::size_t size_ = 0;
  FlatMap<std::uint32_t, Value> table_;
  BulkVector<std::optional<Value>> array_;
};

}  // namespace mayfly::detail
