#include "quantiser.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quantiser_vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mayfly::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Values = Quantiser::Batch<double>;
using Steps = Quantiser::Batch<std::int64_t>;

#if HWY_HAVE_FLOAT64

constexpr hn::CappedTag<double, 8> reals;
constexpr hn::RebindToSigned<decltype(reals)> integers;
/// Added to a whole number below 2^51, it leaves the number in the low bits. Few processors convert faster.
constexpr double offset = 0x1.8p52;

bool quantise_batch(const Values& values, double precision, Steps& steps) {
  auto unusual = hn::Zero(integers);
  HWY_UNROLL(4)
  for (std::size_t row = 0; row < values.size(); row += hn::Lanes(reals)) {
    const auto exact = hn::Div(hn::Load(reals, values.data() + row), hn::Set(reals, precision));
    const auto whole = hn::Trunc(exact);
    const auto fraction = hn::Sub(exact, whole);
    const auto nearest = hn::Add(whole, hn::Trunc(hn::Add(fraction, fraction)));
    const auto shifted = hn::BitCast(integers, hn::Add(nearest, hn::Set(reals, offset)));
    hn::Store(hn::Sub(shifted, hn::BitCast(integers, hn::Set(reals, offset))), integers, steps.data() + row);
    const auto is_ordinary = hn::Lt(hn::Abs(exact), hn::Set(reals, 0x1p50));
    unusual = hn::Or(unusual, hn::Not(hn::BitCast(integers, hn::VecFromMask(reals, is_ordinary))));
  }
  return hn::AllTrue(integers, hn::Eq(unusual, hn::Zero(integers)));
}

/// `limit` is a power of two, below 2^51.
bool dequantise_batch(const Steps& steps, double steps_per_unit, std::int64_t limit, Values& values) {
  auto all_bits = hn::Zero(integers);
  HWY_UNROLL(4)
  for (std::size_t row = 0; row < steps.size(); row += hn::Lanes(reals)) {
    const auto count = hn::Load(integers, steps.data() + row);
    const auto shifted = hn::BitCast(reals, hn::Add(count, hn::BitCast(integers, hn::Set(reals, offset))));
    const auto value = hn::Div(hn::Sub(shifted, hn::Set(reals, offset)), hn::Set(reals, steps_per_unit));
    hn::Store(value, reals, values.data() + row);
    all_bits = hn::Or(all_bits, hn::Add(count, hn::Set(integers, limit / 2)));
  }
  return hn::AllTrue(integers, hn::Eq(hn::And(all_bits, hn::Set(integers, -limit)), hn::Zero(integers)));
}

#else

bool quantise_batch(const Values& /*values*/, double /*precision*/, Steps& /*steps*/) { return false; }
bool dequantise_batch(const Steps& /*steps*/, double /*steps_per_unit*/, std::int64_t /*limit*/, Values& /*values*/) {
  return false;
}

#endif

}  // namespace
}  // namespace mayfly::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mayfly::detail {

HWY_EXPORT(quantise_batch);
HWY_EXPORT(dequantise_batch);

bool Quantiser::quantise(const Batch<double>& values, Batch<std::int64_t>& steps) const {
  return !wraps_ && HWY_DYNAMIC_DISPATCH(quantise_batch)(values, precision_, steps);
}

bool Quantiser::dequantise(const Batch<std::int64_t>& steps, Batch<double>& values) const {
  return !wraps_ && steps_per_unit_ != 0 && safe_steps_ != 0 &&
         HWY_DYNAMIC_DISPATCH(dequantise_batch)(steps, steps_per_unit_, static_cast<std::int64_t>(safe_steps_), values);
}

}  // namespace mayfly::detail
#endif
