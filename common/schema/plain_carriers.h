#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mayfly/schema/table.h"

// A "plain carrier" is a plain message field of a component, at any depth, whose struct stores unknown fields because
// the same type is also used as a list element. A row has no columns for those unknown fields, so they are passed
// alongside the row, encoded as bytes of the component.
namespace mayfly::detail {

[[nodiscard]] bool has_plain_carriers(const MessageTable& table);
/// Whether the field at `path` is stored as an unknown field of a plain carrier, whose struct lacks part of the path.
[[nodiscard]] bool is_in_plain_carrier(const MessageTable& table, std::span<const std::uint32_t> path);

/// Appends an encoding of the component that holds only the unknown fields of its plain carriers.
void encode_plain_carriers(const MessageTable& table, const void* value, std::string& out);
/// Replaces the plain carriers' unknown fields with those in `bytes`, which must be valid.
void load_plain_carriers(const MessageTable& table, std::string_view bytes, void* value);

}  // namespace mayfly::detail
