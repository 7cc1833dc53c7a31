#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/zigzag.h"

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

/// Branch-free, because 0 is common and unpredictable.
constexpr unsigned width_of(std::uint64_t value) {
  return static_cast<unsigned>(std::bit_width(value | 1U)) - static_cast<unsigned>(value == 0);
}

// Columns span all 64 bits, so their differences wrap.
constexpr std::int64_t wrapping_add(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

constexpr std::int64_t wrapping_subtract(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) - static_cast<std::uint64_t>(right));
}

/// The most bits that fit in one 64-bit word at any bit offset within a byte.
inline constexpr unsigned max_bits_at_once = 56;

/// The longest possible code for one number.
inline constexpr std::size_t max_number_bits = 128;

// The loops that read and write numbers are mostly shifts and zero counts, which are much faster on newer x86
// processors. ThreadSanitizer builds are excluded, because the loader picks the version before the sanitizer is
// initialised.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define MAYFLY_BIT_LOOP [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define MAYFLY_BIT_LOOP
#endif

// A loop is several times as fast when its writer or reader stays in registers. So both classes are small and inline,
// and never pass `this` to an out-of-line function.

class BitWriter {
 public:
  /// Grows `buffer` to hold `max_bits` plus a spare word. It never shrinks, so reusing it avoids allocation.
  BitWriter(std::string& buffer, std::size_t max_bits) {
    const std::size_t size = max_bits / 8 + 2 * sizeof pending_;
    if (buffer.size() < size) buffer.resize(size);
    start_ = next_ = buffer.data();
  }

  /// `value` has no bits beyond `count`, which is at most max_bits_at_once.
  [[gnu::always_inline]] void write(std::uint64_t value, unsigned count) {
    pending_ |= value << pending_count_;
    pending_count_ += count;
    const std::uint64_t word = pending_;
    std::memcpy(next_, &word, sizeof word);
    next_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ &= 7U;
  }

  /// `order` is below 64.
  [[gnu::always_inline]] void write_number(std::uint64_t value, unsigned order) {
    write_number_and(value, order, 0, 0);
  }

  /// Writes the number and then `more_count` bits of `more`, usually in a single store.
  [[gnu::always_inline]] void write_number_and(std::uint64_t value, unsigned order, std::uint64_t more,
                                               unsigned more_count) {
    // A width below `order` is treated as `order`.
    const unsigned zeros = width_of(value >> order);
    const unsigned tail = order + zeros - static_cast<unsigned>(zeros != 0);
    if (zeros + 1 + tail + more_count <= max_bits_at_once) [[likely]] {
      write(((more << tail | low_bits(value, tail)) << 1U | 1U) << zeros, zeros + 1 + tail + more_count);
    } else {
      write_wide(0, zeros);
      write(1, 1);
      write_wide(low_bits(value, tail), tail);
      write(more, more_count);
    }
  }

  /// Copies `count` bits from `bytes`, which has a spare word after them.
  [[gnu::always_inline]] void copy(const char* bytes, std::size_t position, std::size_t count) {
    for (; count > max_bits_at_once; position += max_bits_at_once, count -= max_bits_at_once) {
      write(bits_at(bytes, position, max_bits_at_once), max_bits_at_once);
    }
    write(bits_at(bytes, position, static_cast<unsigned>(count)), static_cast<unsigned>(count));
  }

  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(next_ - start_) * 8 + pending_count_; }
  [[nodiscard]] std::string_view bytes() const { return {start_, (position() + 7) / 8}; }

  /// `count` is at most max_bits_at_once, and `bytes` has a spare word after them.
  static std::uint64_t bits_at(const char* bytes, std::size_t position, unsigned count) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + position / 8, sizeof word);
    return low_bits(word >> position % 8, count);
  }

 private:
  [[gnu::always_inline]] void write_wide(std::uint64_t value, unsigned count) {
    const unsigned first = std::min(count, 32U);
    write(low_bits(value, first), first);
    write(value >> first, count - first);
  }

  char* start_;
  char* next_;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

/// Reading past the end, or a number wider than 64 bits, gives zeros and makes ok() false.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes = {}) : bytes_(bytes) {}

  [[nodiscard]] bool ok() const { return position() <= bytes_.size() * 8; }
  [[nodiscard]] bool at_end() const { return (position() + 7) / 8 == bytes_.size(); }

  /// Reads refill on demand, but calling this before each row is faster: it avoids an unpredictable branch.
  [[gnu::always_inline]] void refill() {
    // The address does not depend on the bits just read, so the load need not wait for them.
    word_ |= word_at(bytes_, next_byte_) << available_;
    next_byte_ += (63 - available_) / 8;
    available_ |= max_bits_at_once;
  }

  [[gnu::always_inline]] std::uint64_t read(unsigned count) {
    if (count > available_) refill();
    const std::uint64_t value = low_bits(word_, count);
    skip(count);
    return value;
  }

  /// Consumes the next bit if it is a one. Call it after refill(). When ones are common, branch prediction lets the
  /// next read start early.
  [[gnu::always_inline]] bool skip_if_one() {
    if ((word_ & 1U) == 0) return false;
    skip(1);
    return true;
  }

  [[gnu::always_inline]] std::uint64_t read_number(unsigned order) {
    for (;; refill()) {
      const auto zeros = static_cast<unsigned>(std::countr_zero(word_ | std::uint64_t{1} << 63U));
      const auto has_top = static_cast<unsigned>(~word_ & 1U);
      const unsigned tail = order + zeros - has_top;
      if (zeros + 1 + tail <= available_) [[likely]] {
        const std::uint64_t value = low_bits(word_ >> (zeros + 1), tail) | std::uint64_t{has_top} << tail;
        skip(zeros + 1 + tail);
        return value;
      }
      if (available_ >= max_bits_at_once) return read_wide_number(order);
    }
  }

 private:
  [[nodiscard]] std::size_t position() const { return next_byte_ * 8 - available_; }

  void skip(unsigned count) {
    word_ >>= count;
    available_ -= count;
  }

  [[gnu::always_inline]] static std::uint64_t word_at(std::string_view bytes, std::size_t byte) {
    if (byte + sizeof(std::uint64_t) > bytes.size()) [[unlikely]] {
      return last_word(bytes.substr(std::min(byte, bytes.size())));
    }
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + byte, sizeof word);
    return word;
  }

  [[gnu::noinline]] static std::uint64_t last_word(std::string_view rest) {
    std::uint64_t word = 0;
    rest.copy(reinterpret_cast<char*>(&word), sizeof word);
    return word;
  }

  [[gnu::always_inline]] std::uint64_t read_wide_number(unsigned order) {
    unsigned zeros = 0;
    while (read(1) == 0) {
      if (++zeros + order > 64) {
        next_byte_ = bytes_.size() + 1;
        word_ = available_ = 0;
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
  /// The lowest `available_` bits are the unread ones before `next_byte_`.
  std::uint64_t word_ = 0;
  unsigned available_ = 0;
  std::size_t next_byte_ = 0;
};

}  // namespace mayfly::detail
