#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// A capture cannot be read or written any further. The message is safe to print.
class CaptureError : public std::runtime_error {
 public:
  CaptureError(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Error error() const { return {code_, what()}; }

 private:
  ErrorCode code_;
};

}  // namespace mayfly::detail
