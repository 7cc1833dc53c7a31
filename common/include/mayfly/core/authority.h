#pragma once

#include <cstdint>

namespace mayfly {

enum class Authority : std::uint8_t {
  NotAuthoritative,
  Authoritative,
  /// A handover has begun. The peer may still write.
  LossImminent,
};

}  // namespace mayfly
