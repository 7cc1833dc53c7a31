#include "mayfly/core/usage_error.h"

#include <string>

namespace mayfly::detail {

void misuse(std::initializer_list<std::string_view> parts) {
  std::string message;
  for (const std::string_view part : parts) message += part;
  throw UsageError(message);
}

}  // namespace mayfly::detail
