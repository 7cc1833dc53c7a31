#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dynamic/dynamic_value.h"
#include "mayfly/core/bulk_vector.h"
#include "mayfly/mayfly.h"

namespace mayfly::detail {

/// Never 0, and not repeated in this process until it wraps.
std::uint32_t next_serial();

/// What a mayfly_value stands for.
struct ValueSlot {
  enum class Access : std::uint8_t {
    ReadOnly,
    /// As ReadOnly, but `data` is a DynamicComponent's update.
    Update,
    /// `owner`'s component, which can be written with authority.
    Component,
    Writable,
    /// It belonged to a prediction step that has ended.
    Stale,
  };

  [[nodiscard]] DynamicValue view() const { return {*type, data}; }

  const DynamicType* type;
  void* data;
  Entity owner;
  Access access;
};

/// Adjacent values. One of the two is empty.
struct ValueRun {
  std::span<const ValueSlot> slots;
  std::span<const mayfly_update> updates;
};

/// Holds the arrays, strings and values that the API returns, until clear(). A warm frame allocates nothing.
class FrameMemory {
 public:
  explicit FrameMemory(std::size_t limit) : limit_(limit) {}

  /// Makes every value stale.
  void clear();

  /// Uninitialised.
  template <class T>
  T* array(std::size_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }
  template <class T>
  T* copy(const T& item) {
    return ::new (array<T>(1)) T(item);
  }
  /// An array of `convert(item)`, as one of the API's structs.
  template <class Array, class Range, class Convert>
  Array list(const Range& range, Convert convert) {
    using Item = std::remove_cvref_t<decltype(*Array::items)>;
    Item* const items = array<Item>(std::size(range));
    std::size_t count = 0;
    for (const auto& item : range) items[count++] = convert(item);
    return {items, count};
  }
  mayfly_string string(std::string_view text);

  /// Room for `count` values, which the caller must fill in, and the handle of the first.
  std::pair<ValueSlot*, std::uint64_t> add_slots(std::size_t count);
  mayfly_value add(const ValueSlot& slot);
  /// A value that is not a component, and whose bytes last as long as the frame.
  mayfly_value add_view(const DynamicType& type, const std::string& bytes) {
    return add({&type, const_cast<std::string*>(&bytes), {}, ValueSlot::Access::ReadOnly});
  }
  /// The same, with its own copy of `bytes`.
  mayfly_value add_message(const DynamicType& type, std::string_view bytes, ValueSlot::Access access);
  mayfly_value add_default(const DynamicType& type);

  /// An array for the caller to fill in, and the handle of its first value. Updates are many, so theirs have no slots.
  std::pair<mayfly_update*, std::uint64_t> add_updates(const DynamicType& type, std::size_t count);

  // These throw unless each value exists.
  [[nodiscard]] ValueSlot find(mayfly_value value) const;
  /// `first` and the values after it, which must be of one type.
  [[nodiscard]] ValueRun find(mayfly_value first, std::size_t count) const;
  void make_stale(mayfly_value value) { values_[value.handle - first_handle_].access = ValueSlot::Access::Stale; }

 private:
  struct UpdateList {
    /// The low half of its first handle.
    std::uint64_t first;
    const DynamicType* type;
    std::span<const mayfly_update> items;
  };
  /// The low half of an update's handle starts here.
  static constexpr std::uint64_t first_update = std::uint64_t{1} << 31U;

  /// Null if the handle is not an update's.
  [[nodiscard]] const UpdateList* list_of(std::uint64_t index) const;
  void* allocate(std::size_t size);
  void charge(std::size_t size);

  std::size_t limit_;
  std::size_t used_ = 0;
  /// The high half of each handle is a serial number, which clear() changes.
  std::uint64_t first_handle_ = std::uint64_t{next_serial()} << 32U;
  BulkVector<ValueSlot> values_;
  std::vector<UpdateList> update_lists_;
  std::vector<BulkVector<std::uint64_t>> blocks_;
  std::size_t block_used_ = 0;
  /// The first `message_count_` are in use.
  std::deque<std::string> messages_;
  std::size_t message_count_ = 0;
  std::vector<std::shared_ptr<void>> components_;
};

}  // namespace mayfly::detail
