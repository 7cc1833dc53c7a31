#pragma once

#include "base/error_exception.h"

namespace mayfly::detail {

/// A store cannot be read or written.
class StoreError : public ErrorException {
 public:
  using ErrorException::ErrorException;
};

}  // namespace mayfly::detail
