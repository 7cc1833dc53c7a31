#pragma once

#include <cstdint>
#include <string_view>

#include "model.h"

// A server passes one client's values on to the others, so it first makes sure that they will all be able to read them.
namespace mayfly::detail {

[[nodiscard]] bool is_valid(const MessageType& type, std::string_view bytes);

/// Also requires that `bytes` holds no field of the parent other than the blob's own.
[[nodiscard]] bool is_valid(const Blob& blob, std::string_view bytes);

/// Whether some value of the column's type is held as this integer.
[[nodiscard]] bool is_valid(const Column& column, std::int64_t value);

}  // namespace mayfly::detail
