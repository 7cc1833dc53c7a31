#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <vector>

namespace mayfly::detail {

/// One component of one entity. Places are not reused within a tick, so a replaced component gets a new place.
struct RowRef {
  /// The ComponentType's index.
  std::uint32_t table = 0;
  std::uint32_t place = 0;

  auto operator<=>(const RowRef&) const = default;
};

/// An entity's rows. A few are stored inline, so that most entities cost no allocation and no second cache miss.
class RowList {
 public:
  [[nodiscard]] const RowRef* begin() const { return spilled_ ? spilled_->data() : inline_.data(); }
  [[nodiscard]] const RowRef* end() const { return begin() + size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] RowRef back() const { return end()[-1]; }
  [[nodiscard]] std::vector<RowRef> to_vector() const { return {begin(), end()}; }
  [[nodiscard]] std::size_t heap_bytes() const {
    return spilled_ ? sizeof(std::vector<RowRef>) + spilled_->capacity() * sizeof(RowRef) : 0;
  }

  void push_back(RowRef row) {
    if (!spilled_ && size_ == inline_.size()) spilled_ = std::make_unique<std::vector<RowRef>>(begin(), end());
    spilled_ ? spilled_->push_back(row) : void(inline_[size_] = row);
    ++size_;
  }

  /// The other rows keep their order.
  void erase(RowRef row) {
    RowRef* const first = spilled_ ? spilled_->data() : inline_.data();
    size_ = static_cast<std::uint32_t>(std::remove(first, first + size_, row) - first);
    if (spilled_) spilled_->resize(size_);
  }

  void clear() { *this = {}; }

 private:
  std::array<RowRef, 4> inline_{};
  /// If set, it holds all of the rows.
  std::unique_ptr<std::vector<RowRef>> spilled_;
  std::uint32_t size_ = 0;
};

}  // namespace mayfly::detail
