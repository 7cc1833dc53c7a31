#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly {

enum class Authority : std::uint8_t {
  NotAuthoritative,
  Authoritative,
  /// A handover has begun. The peer may still write.
  LossImminent,
};

std::string_view to_string(Authority authority);

}  // namespace mayfly
