#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly::detail::format_1 {

/// Reads bits from the least significant upwards. After reading past the end, ok() is false and every bit is 0.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool ok() const { return position_ <= bytes_.size() * 8; }
  [[nodiscard]] bool at_end() const { return ok() && (position_ + 7) / 8 == bytes_.size(); }

  std::uint64_t read(unsigned count) {
    std::uint64_t value = 0;
    for (unsigned bit = 0; bit < count; ++bit, ++position_) {
      if (position_ < bytes_.size() * 8)
        value |= std::uint64_t{static_cast<std::uint8_t>(bytes_[position_ / 8]) >> position_ % 8 & 1U} << bit;
    }
    return value;
  }

  /// An Exp-Golomb code. A number of up to `order` bits is a one and then `order` bits. A wider one is a zero for each
  /// further bit, a one, and then the bits below its highest.
  std::uint64_t read_number(unsigned order) {
    unsigned width = order;
    while (read(1) == 0) {
      if (++width <= 64) continue;
      position_ = bytes_.size() * 8 + 1;
      return 0;
    }
    return width == order ? read(order) : read(width - 1) | std::uint64_t{1} << (width - 1);
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace mayfly::detail::format_1
