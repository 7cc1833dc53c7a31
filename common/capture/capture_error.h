#pragma once

#include "base/error_exception.h"

namespace mayfly::detail {

/// A capture cannot be read or written any further.
class CaptureError : public ErrorException {
 public:
  using ErrorException::ErrorException;
};

}  // namespace mayfly::detail
