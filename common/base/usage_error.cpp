#include "mayfly/core/usage_error.h"

#include <string>

namespace mayfly::detail {

void misuse(std::initializer_list<std::string_view> parts) {
  std::string message;
  for (const std::string_view part : parts) message += part;
  // Hide the inline namespace of generated types, which game code never names.
  constexpr std::string_view hidden = "mayfly_types::";
  for (std::size_t at = message.find(hidden); at != std::string::npos; at = message.find(hidden, at))
    message.erase(at, hidden.size());
  throw UsageError(message);
}

}  // namespace mayfly::detail
