#include "mayfly/capture/difference.h"

namespace mayfly {

std::string to_string(const Difference& difference) {
  std::string text = "tick " + std::to_string(difference.tick);
  if (difference.entity != 0) text += ", entity " + std::to_string(difference.entity);
  if (!difference.type.empty()) text += ", " + difference.type;
  if (!difference.field.empty()) text += ", " + difference.field;
  return text + ": " + difference.first + " against " + difference.second;
}

}  // namespace mayfly
