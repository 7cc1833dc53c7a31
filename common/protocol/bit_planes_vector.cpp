// The kernels of bit_planes.h in vector instructions. They work on eight planes at a time, as one byte per number.
#include <algorithm>

#include "bit_planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bit_planes_vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mayfly::detail::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

PlaneKernels kernels() { return plain_plane_kernels(); }

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t group_size = 64;
constexpr hn::CappedTag<std::uint64_t, 8> words;
constexpr hn::CappedTag<std::uint8_t, group_size> bytes;
constexpr hn::Rebind<std::uint8_t, decltype(words)> few_bytes;

HWY_INLINE auto load(const Group& numbers, std::size_t row) {
  return hn::Load(words, reinterpret_cast<const std::uint64_t*>(numbers.data()) + row);
}

template <class Tag, class Mask>
HWY_INLINE std::uint64_t bits_of(Tag tag, Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// All ones in each byte whose bit is set.
HWY_INLINE auto bytes_of(std::uint64_t bits) {
  return hn::VecFromMask(bytes, hn::LoadMaskBits(bytes, reinterpret_cast<const std::uint8_t*>(&bits)));
}

std::uint64_t used_bits(const Group& numbers) {
  auto used = hn::Zero(words);
  HWY_UNROLL(16)
  for (std::size_t row = 0; row < group_size; row += hn::Lanes(words)) {
    const auto number = load(numbers, row);
    used = hn::Or(used, hn::Xor(number, hn::Add(number, number)));
  }
  alignas(64) std::array<std::uint64_t, 8> lanes{};
  hn::Store(used, words, lanes.data());
  std::uint64_t all = 0;
  HWY_UNROLL(8)
  for (std::size_t lane = 0; lane < hn::Lanes(words); ++lane) all |= lanes[lane];
  return all;
}

std::uint64_t nonzero(const Group& numbers) {
  std::uint64_t zeros = 0;
  HWY_UNROLL(16)
  for (std::size_t row = 0; row < group_size; row += hn::Lanes(words))
    zeros |= bits_of(words, hn::Eq(load(numbers, row), hn::Zero(words))) << row;
  return ~zeros;
}

void split(const Group& numbers, unsigned shift, unsigned width, Planes& planes) {
  alignas(64) std::array<std::uint8_t, group_size> slice;
  for (unsigned low = 0; low < width; low += 8) {
    HWY_UNROLL(16)
    for (std::size_t row = 0; row < group_size; row += hn::Lanes(words)) {
      const auto shifted = hn::ShiftRightSame(load(numbers, row), static_cast<int>(shift + low));
      hn::Store(hn::TruncateTo(few_bytes, shifted), few_bytes, slice.data() + row);
    }
    auto probe = hn::Set(bytes, 1);
    for (unsigned bit = low; bit < std::min(low + 8, width); ++bit, probe = hn::Add(probe, probe)) {
      std::uint64_t plane = 0;
      HWY_UNROLL(4)
      for (std::size_t row = 0; row < group_size; row += hn::Lanes(bytes))
        plane |= bits_of(bytes, hn::TestBit(hn::Load(bytes, slice.data() + row), probe)) << row;
      planes[bit] = plane;
    }
  }
}

/// Builds each number's byte from the planes in [low, high), and extends the sign of the highest.
HWY_INLINE void join_slice(const Planes& planes, unsigned low, unsigned high, std::uint8_t* slice) {
  for (std::size_t row = 0; row < group_size; row += hn::Lanes(bytes)) {
    auto value = bytes_of(planes[high - 1] >> row);
    for (unsigned bit = high - 1; bit-- != low;) value = hn::Sub(hn::Add(value, value), bytes_of(planes[bit] >> row));
    hn::Store(value, bytes, slice + row);
  }
}

/// The byte has the signedness of `Word`.
template <class Word>
HWY_INLINE auto widen(const std::uint8_t* slice, unsigned shift) {
  constexpr bool is_signed = std::is_signed_v<Word>;
  const hn::Rebind<std::conditional_t<is_signed, std::int8_t, std::uint8_t>, decltype(words)> narrow;
  const hn::Rebind<std::conditional_t<is_signed, std::int32_t, std::uint32_t>, decltype(words)> middle;
  const hn::Rebind<Word, decltype(words)> wide;
  const auto value = hn::PromoteTo(wide, hn::PromoteTo(middle, hn::BitCast(narrow, hn::Load(few_bytes, slice))));
  return hn::ShiftLeftSame(hn::BitCast(words, value), static_cast<int>(shift));
}

void join(const Planes& planes, unsigned shift, unsigned width, Group& numbers) {
  auto* const out = reinterpret_cast<std::uint64_t*>(numbers.data());
  alignas(64) std::array<std::uint8_t, group_size> slice;
  unsigned low = (width - 1) / 8 * 8;
  join_slice(planes, low, width, slice.data());
  HWY_UNROLL(16)
  for (std::size_t row = 0; row < group_size; row += hn::Lanes(words))
    hn::Store(widen<std::int64_t>(slice.data() + row, shift + low), words, out + row);
  while (low != 0) {
    low -= 8;
    join_slice(planes, low, low + 8, slice.data());
    HWY_UNROLL(16)
    for (std::size_t row = 0; row < group_size; row += hn::Lanes(words))
      hn::Store(hn::Or(load(numbers, row), widen<std::uint64_t>(slice.data() + row, shift + low)), words, out + row);
  }
}

PlaneKernels kernels() { return {used_bits, nonzero, split, join}; }

#endif

}  // namespace
}  // namespace mayfly::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mayfly::detail {

HWY_EXPORT(kernels);

PlaneKernels best_plane_kernels() { return HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace mayfly::detail
#endif
