#pragma once

#include <stdexcept>
#include <string>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// Carries an Error up the stack to the function that returns it as a Result. The message is safe to print.
class ErrorException : public std::runtime_error {
 public:
  ErrorException(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  explicit ErrorException(const Error& error) : ErrorException(error.code, error.message) {}

  [[nodiscard]] ErrorCode code() const { return code_; }
  [[nodiscard]] Error error() const { return {code_, what()}; }

 private:
  ErrorCode code_;
};

}  // namespace mayfly::detail
