#pragma once

namespace mayfly {

/// Maps the fraction of time elapsed to the fraction of distance covered, with 0 giving 0 and 1 giving 1.
using Easing = double (*)(double);

/// These start slowly. `out<cubic>` ends slowly, and `in_out<cubic>` does both.
namespace ease {

double linear(double time);
double quad(double time);
double cubic(double time);
double quart(double time);
double sine(double time);
double expo(double time);
double circ(double time);
double back(double time);
double elastic(double time);
double bounce(double time);

template <Easing in>
double out(double time) {
  return 1 - in(1 - time);
}

template <Easing in>
double in_out(double time) {
  return time < 0.5 ? in(2 * time) / 2 : 1 - in(2 - 2 * time) / 2;
}

}  // namespace ease
}  // namespace mayfly
