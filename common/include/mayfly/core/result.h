#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace mayfly {

enum class ErrorCode : std::uint8_t {
  InvalidArgument,
  /// The address is taken, or is not one that this machine may listen on.
  AddressUnavailable,
  ConnectionFailed,
  ConnectionLost,
  InvalidSchema,
  SchemaMismatch,
  /// Bytes that do not follow the format they claim.
  Malformed,
  PermissionDenied,
  LimitExceeded,
  /// A file could not be opened, read or written.
  FileFailed,
};

struct Error {
  ErrorCode code{};
  std::string message{};
};

/// A value, or the reason why it was refused at run time.
template <class T = void>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
  Result() = default;
  Result(Error error) : tl::expected<T, Error>(tl::unexpect, std::move(error)) {}
};

}  // namespace mayfly
