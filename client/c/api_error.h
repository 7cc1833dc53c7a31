#pragma once

#include <stdexcept>
#include <string>

#include "base/error_exception.h"
#include "mayfly/mayfly.h"

namespace mayfly::detail {

/// Carries a failure to the C function that returns it.
class ApiError : public std::runtime_error {
 public:
  ApiError(mayfly_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  [[nodiscard]] mayfly_status status() const { return status_; }

 private:
  mayfly_status status_;
};

constexpr mayfly_status status_of(ErrorCode code) { return static_cast<mayfly_status>(code) + 1; }

[[noreturn]] void refuse(mayfly_status status, const std::string& message);
/// Sets this thread's last error from the exception that is being handled.
mayfly_status report_exception() noexcept;

template <class Work>
mayfly_status guard(const Work& work) noexcept {
  try {
    work();
    return MAYFLY_OK;
  } catch (...) {
    return report_exception();
  }
}

inline void require_ok(const Result<>& result) {
  if (!result) throw ErrorException(result.error());
}

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, std::string(name) + " is NULL");
  return pointer;
}

}  // namespace mayfly::detail
