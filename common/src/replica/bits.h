#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// Bits are packed from the least significant upwards.
//
// A number is written in an Exp-Golomb code of order k. With w its width in bits: if w <= k, a one and then k bits;
// otherwise w - k zeros, a one, and the w - 1 bits below its highest. This variant has no +1 to overflow, and its
// length depends on w alone, so the best order follows from a histogram.
namespace mayfly::detail {

static_assert(std::endian::native == std::endian::little, "the bit streams load and store whole words");

constexpr std::uint64_t low_bits(std::uint64_t value, unsigned count) {
  return value & ((std::uint64_t{1} << count) - 1);
}

constexpr unsigned width_of(std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1U ^ static_cast<std::uint64_t>(value >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>(value >> 1U ^ (0 - (value & 1U)));
}

// Columns span all 64 bits, so their differences wrap.
constexpr std::int64_t wrapping_add(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

constexpr std::int64_t wrapping_subtract(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) - static_cast<std::uint64_t>(right));
}

/// What one word holds at any offset within a byte.
inline constexpr unsigned max_bits_at_once = 56;

class BitWriter {
 public:
  /// Replaces the contents of `out`, which is complete after finish().
  explicit BitWriter(std::string& out) : out_(out) {}

  /// `value` has no bits beyond `count`, which is at most max_bits_at_once.
  void write(std::uint64_t value, unsigned count) {
    if (size_ + sizeof pending_ > out_.size()) out_.resize(out_.size() * 2 + 64);
    pending_ |= value << pending_count_;
    pending_count_ += count;
    std::memcpy(out_.data() + size_, &pending_, sizeof pending_);
    size_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ &= 7U;
  }

  /// `order` is below 64.
  void write_number(std::uint64_t value, unsigned order) {
    const unsigned width = width_of(value);
    const unsigned zeros = width > order ? width - order : 0;
    const unsigned tail = width > order ? width - 1 : order;
    if (zeros + 1 + tail <= max_bits_at_once) [[likely]] {
      write((low_bits(value, tail) << 1U | 1U) << zeros, zeros + 1 + tail);
    } else {
      write_wide(0, zeros);
      write(1, 1);
      write_wide(low_bits(value, tail), tail);
    }
  }

  /// Copies `count` bits from `bytes`, which has a spare word after them.
  void copy(const char* bytes, std::size_t position, std::size_t count) {
    while (count != 0) {
      const auto part = static_cast<unsigned>(std::min<std::size_t>(count, max_bits_at_once));
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + position / 8, sizeof word);
      write(low_bits(word >> position % 8, part), part);
      position += part;
      count -= part;
    }
  }

  [[nodiscard]] std::size_t position() const { return size_ * 8 + pending_count_; }

  void finish() { out_.resize(size_ + (pending_count_ != 0 ? 1 : 0)); }

 private:
  void write_wide(std::uint64_t value, unsigned count) {
    const unsigned first = std::min(count, 32U);
    write(low_bits(value, first), first);
    write(value >> first, count - first);
  }

  std::string& out_;
  std::size_t size_ = 0;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

/// Reading past the end, or a number wider than 64 bits, gives zeros and makes ok() false.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool ok() const { return position_ <= bytes_.size() * 8; }
  [[nodiscard]] bool at_end() const { return (position_ + 7) / 8 == bytes_.size(); }

  std::uint64_t read(unsigned count) {
    const std::uint64_t value = low_bits(peek(), count);
    position_ += count;
    return value;
  }

  std::uint64_t read_number(unsigned order) {
    const std::uint64_t word = peek();
    const auto zeros = static_cast<unsigned>(std::countr_zero(word));
    const unsigned has_top = zeros != 0 ? 1 : 0;
    const unsigned tail = order + zeros - has_top;
    if (zeros + 1 + tail > max_bits_at_once) [[unlikely]] {
      return read_wide_number(order);
    }
    position_ += zeros + 1 + tail;
    return low_bits(word >> (zeros + 1), tail) | std::uint64_t{has_top} << tail;
  }

 private:
  [[nodiscard]] std::uint64_t peek() const {
    const std::size_t byte = position_ / 8;
    std::uint64_t word = 0;
    if (byte + sizeof word <= bytes_.size()) [[likely]] {
      std::memcpy(&word, bytes_.data() + byte, sizeof word);
    } else if (byte < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
    }
    return word >> position_ % 8;
  }

  std::uint64_t read_wide_number(unsigned order) {
    unsigned zeros = 0;
    while (read(1) == 0) {
      if (++zeros + order > 64) {
        position_ = bytes_.size() * 8 + 8;
        return 0;
      }
    }
    const unsigned has_top = zeros != 0 ? 1 : 0;
    const unsigned tail = order + zeros - has_top;
    const unsigned first = std::min(tail, 32U);
    const std::uint64_t low = read(first);
    return low | read(tail - first) << first | std::uint64_t{has_top} << tail;
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace mayfly::detail
