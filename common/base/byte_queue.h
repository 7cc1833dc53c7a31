#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mayfly::detail {

/// A FIFO of bytes in contiguous memory. It keeps the capacity that it regularly uses, and shrinks after a spike.
class ByteQueue {
 public:
  [[nodiscard]] std::string_view view() const { return std::string_view(bytes_).substr(start_); }
  [[nodiscard]] std::size_t size() const { return bytes_.size() - start_; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Invalidates views.
  void append(std::string_view bytes) {
    if (start_ > size()) compact();
    bytes_.append(bytes);
  }

  /// Leaves views valid.
  void consume(std::size_t count) { start_ += count; }

  [[nodiscard]] std::size_t capacity() const { return bytes_.capacity(); }

  /// Frees spare capacity if less than half is in use. Invalidates views.
  void trim() {
    if (capacity() <= 2 * size()) return;
    compact();
    bytes_.shrink_to_fit();
  }

  /// Empties the queue and frees all of its memory.
  void release() {
    std::string().swap(bytes_);
    start_ = 0;
  }

 private:
  static constexpr std::size_t small_capacity = std::size_t{64} * 1024;
  static constexpr int rounds_before_shrinking = 64;

  void compact() {
    const bool mostly_unused = bytes_.capacity() > small_capacity && bytes_.size() < bytes_.capacity() / 8;
    idle_rounds_ = mostly_unused ? idle_rounds_ + 1 : 0;
    bytes_.erase(0, start_);
    start_ = 0;
    if (idle_rounds_ >= rounds_before_shrinking) bytes_.shrink_to_fit();
  }

  std::string bytes_;
  std::size_t start_ = 0;
  int idle_rounds_ = 0;
};

}  // namespace mayfly::detail
