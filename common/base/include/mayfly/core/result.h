#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <type_traits>
#include <utility>

#include "mayfly/core/usage_error.h"

namespace mayfly {

enum class ErrorCode : std::uint8_t {
  InvalidArgument,
  /// The address is taken, or is not one that this machine may listen on.
  AddressUnavailable,
  ConnectFailed,
  ConnectionLost,
  InvalidSchema,
  SchemaMismatch,
  /// The data is not valid in its format.
  Malformed,
  PermissionDenied,
  LimitExceeded,
  /// A file could not be opened, read or written.
  FileFailed,
  /// There is no display, or its driver failed.
  DeviceFailed,
  /// Interrupted by Client::stop() or a signal.
  Stopped,
  /// There is no such room or reservation.
  NotFound,
  /// A database, a message broker or another host cannot be reached.
  Unavailable,
};

std::string_view to_string(ErrorCode code);

struct Error {
  ErrorCode code{};
  std::string message{};
};

/// A value, or the run-time error that prevented it.
template <class T = void>
class [[nodiscard]] Result : tl::expected<T, Error> {
  using Expected = tl::expected<T, Error>;

 public:
  using Expected::Expected;
  Result() = default;
  Result(Error error) : Expected(tl::unexpect, std::move(error)) {}

  // As in std::expected.
  using Expected::operator bool, Expected::has_value, Expected::error;
  using Expected::operator*, Expected::operator->, Expected::value_or;

  /// Throws UsageError, with the error's message, if the result holds an error.
  decltype(auto) value() & { return value_of(*this); }
  decltype(auto) value() const& { return value_of(*this); }  // NOLINT(modernize-use-nodiscard): it may be void
  decltype(auto) value() && { return value_of(std::move(*this)); }

 private:
  template <class Self>
  static decltype(auto) value_of(Self&& self) {
    if (!self) detail::misuse({"check a Result before taking its value: ", self.error().message});
    if constexpr (!std::is_void_v<T>) return *std::forward<Self>(self);
  }
};

}  // namespace mayfly
