#pragma once

#include <cstdint>
#include <string_view>

#include "model.h"

// The server relays one client's values to the others, so it first checks that they will be able to decode them.
namespace mayfly::detail {

struct FieldType;
struct WireField;

[[nodiscard]] bool is_valid(const MessageType& type, std::string_view bytes);

/// One occurrence of a field, in a message that `depth` others enclose.
[[nodiscard]] bool is_valid(const FieldType& field, const WireField& wire, int depth);

/// Also requires that `bytes` holds no field of the parent other than the blob's own.
[[nodiscard]] bool is_valid(const Blob& blob, std::string_view bytes);

/// Whether some value of the column's type encodes to this integer.
[[nodiscard]] bool is_valid(const Column& column, std::int64_t value);

}  // namespace mayfly::detail
