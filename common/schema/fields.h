#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/schema/table.h"

// Encodes and decodes individual fields, as blobs require. `depth` is the number of messages that enclose the message
// that owns the fields.
namespace mayfly::detail {

/// Returns false if the nesting limit is exceeded, leaving partial output in `out`.
[[nodiscard]] bool encode_fields(std::span<const FieldTable> fields, const void* message, int depth, std::string& out);

/// What to do with fields that a nested message's type lacks.
enum class Unknown : std::uint8_t { Drop, Keep };

/// Skips the fields that are not among `fields`.
[[nodiscard]] bool decode_fields(std::span<const FieldTable> fields, std::string_view bytes, int depth, void* message,
                                 Unknown unknown);

/// Resets the member to its default value. A plain message keeps its unknown fields.
void reset_field(const FieldTable& field, void* message);

Error too_deep_error();

inline const void* at_offset(const void* object, std::size_t offset) {
  return static_cast<const char*>(object) + offset;
}
inline void* at_offset(void* object, std::size_t offset) { return static_cast<char*>(object) + offset; }

/// `fields` must be sorted by number. Most messages number their fields 1, 2, 3, so that position is tried first.
template <class Field>
const Field* find_field(std::span<const Field> fields, std::uint32_t number) {
  if (number - 1 < fields.size() && fields[number - 1].number == number) return &fields[number - 1];
  const auto found = std::ranges::lower_bound(fields, number, {}, &Field::number);
  return found != fields.end() && found->number == number ? &*found : nullptr;
}

}  // namespace mayfly::detail
