#pragma once

#include <cstdint>
#include <string_view>

#include "base/byte_queue.h"

namespace mayfly::detail {

/// The tail of the sent bytes, kept for resending after a resume. Offsets count from the start of the session.
class ResendLog {
 public:
  void append(std::string_view bytes) { bytes_.append(bytes); }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::uint64_t end() const { return start_ + size(); }
  [[nodiscard]] bool reaches(std::uint64_t offset) const { return start_ <= offset && offset <= end(); }
  [[nodiscard]] std::string_view view() const { return bytes_.view(); }
  [[nodiscard]] std::size_t memory() const { return bytes_.capacity(); }
  void trim() { bytes_.trim(); }

  /// `offset` is at most end().
  void forget_before(std::uint64_t offset) {
    if (offset <= start_) return;
    bytes_.consume(offset - start_);
    start_ = offset;
  }

  /// Also frees the memory.
  void forget_all() {
    start_ = end();
    bytes_.release();
  }

 private:
  ByteQueue bytes_;
  std::uint64_t start_ = 0;
};

}  // namespace mayfly::detail
