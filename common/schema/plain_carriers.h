#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mayfly/schema/table.h"

// A plain carrier is a plain message field of a component, at any depth, whose struct carries unknown fields because it
// is also a list's item somewhere. A row has no place for those fields, so they travel beside it as bytes of the
// component.
namespace mayfly::detail {

[[nodiscard]] bool has_plain_carriers(const MessageTable& table);
/// Whether a plain carrier holds the field at the end of this path, because its struct lacks the path's next step.
[[nodiscard]] bool is_in_plain_carrier(const MessageTable& table, std::span<const std::uint32_t> path);

/// Appends the component's bytes with nothing but the unknown fields of its plain carriers.
void encode_plain_carriers(const MessageTable& table, const void* value, std::string& out);
/// Replaces those fields with the ones in `bytes`, which are valid.
void load_plain_carriers(const MessageTable& table, std::string_view bytes, void* value);

}  // namespace mayfly::detail
