#pragma once

#include <iostream>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// The exit status for an invalid command line or setting. Any other failure exits with 1.
inline constexpr int usage_status = 2;

/// Prints the error, and gives the status to exit with.
inline int report(const Error& error) {
  std::cerr << error.message + '\n';
  return error.code == ErrorCode::InvalidArgument ? usage_status : 1;
}

}  // namespace mayfly::detail
