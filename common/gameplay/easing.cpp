#include "mayfly/gameplay/easing.h"

#define GLM_ENABLE_EXPERIMENTAL
#include <algorithm>
#include <glm/gtx/easing.hpp>

namespace mayfly::ease {
namespace {

/// glm's curves are not exactly 0 and 1 at their ends, and assert outside [0, 1].
template <double (*curve)(const double&)>
double pinned(double time) {
  return time > 0 && time < 1 ? curve(time) : std::clamp(time, 0.0, 1.0);
}

}  // namespace

double linear(double time) { return std::clamp(time, 0.0, 1.0); }
double quad(double time) { return pinned<glm::quadraticEaseIn<double>>(time); }
double cubic(double time) { return pinned<glm::cubicEaseIn<double>>(time); }
double quart(double time) { return pinned<glm::quarticEaseIn<double>>(time); }
double sine(double time) { return pinned<glm::sineEaseIn<double>>(time); }
double expo(double time) { return pinned<glm::exponentialEaseIn<double>>(time); }
double circ(double time) { return pinned<glm::circularEaseIn<double>>(time); }
double back(double time) { return pinned<glm::backEaseIn<double>>(time); }
double elastic(double time) { return pinned<glm::elasticEaseIn<double>>(time); }
double bounce(double time) { return pinned<glm::bounceEaseIn<double>>(time); }

}  // namespace mayfly::ease
