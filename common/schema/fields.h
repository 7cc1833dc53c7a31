#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/schema/table.h"

// The codec below the level of whole messages, which is where blobs are. `depth` is the number of messages that enclose
// the one whose fields these are.
namespace mayfly::detail {

/// False means nesting past the limit, and leaves a part of the value in `out`.
[[nodiscard]] bool encode_fields(std::span<const FieldTable> fields, const void* message, int depth, std::string& out);

/// What becomes of the fields that a nested message's type lacks.
enum class Unknown : std::uint8_t { Drop, Keep };

/// Skips the fields that are not among `fields`.
[[nodiscard]] bool decode_fields(std::span<const FieldTable> fields, std::string_view bytes, int depth, void* message,
                                 Unknown unknown);

/// Gives the member its default value. `field` is not a plain message.
void reset_field(const FieldTable& field, void* message);

Error too_deep_error();

inline const void* at_offset(const void* object, std::size_t offset) {
  return static_cast<const char*>(object) + offset;
}
inline void* at_offset(void* object, std::size_t offset) { return static_cast<char*>(object) + offset; }

/// `fields` is sorted by number. Most messages count 1, 2, 3, which saves the search.
template <class Field>
const Field* find_field(std::span<const Field> fields, std::uint32_t number) {
  if (number - 1 < fields.size() && fields[number - 1].number == number) return &fields[number - 1];
  const auto found = std::ranges::lower_bound(fields, number, {}, &Field::number);
  return found != fields.end() && found->number == number ? &*found : nullptr;
}

}  // namespace mayfly::detail
