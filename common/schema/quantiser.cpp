#include "quantiser.h"

#include <limits>

namespace mayfly::detail {
namespace {

template <class Real>
double safe_steps(double precision) {
  // Subnormal numbers have fewer significant digits.
  if (precision < std::numeric_limits<Real>::min()) return 0;
  constexpr double margin = 8;
  return 1 / (margin * std::numeric_limits<Real>::epsilon());
}

}  // namespace

Quantiser::Quantiser(const Column& column)
    : precision_(column.precision),
      safe_steps_(column.type == ValueType::Float ? safe_steps<float>(precision_) : safe_steps<double>(precision_)),
      wraps_(column.wraps) {
  const double inverse = 1 / precision_;
  if (precision_ >= 1 || std::isinf(inverse)) return;
  // 1 / 0.00001 comes out just below 100000.
  const double whole = inverse < static_cast<double>(max_steps) ? static_cast<double>(nearest(inverse)) : inverse;
  steps_per_unit_ = 1 / whole == precision_ ? whole : inverse;
}

template <class Real>
Real Quantiser::settle(Real estimate, std::int64_t steps) const {
  // The estimate has been through three roundings, and quantising adds one.
  constexpr int max_distance = 4;
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const Real direction = quantise(estimate) < steps ? infinity : -infinity;
  Real candidate = estimate;
  for (int distance = 0; distance <= max_distance; ++distance) {
    if (quantise(candidate) == steps) return candidate;
    candidate = std::nextafter(candidate, direction);
  }
  return estimate;
}

template float Quantiser::settle(float estimate, std::int64_t steps) const;
template double Quantiser::settle(double estimate, std::int64_t steps) const;

}  // namespace mayfly::detail
