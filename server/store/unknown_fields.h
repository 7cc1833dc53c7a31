#pragma once

// Preserves the fields that a newer build stored when an older build writes, as after a rollback. All input bytes must
// be valid.

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/schema/table.h"
#include "schema/message_type.h"

namespace mayfly::detail {

/// At any depth.
[[nodiscard]] bool has_unknown_fields(const MessageType& type, std::string_view bytes);

/// Whether the component's struct keeps the unknown fields of every message inside its blobs (lists, maps and so on).
[[nodiscard]] bool carries_unknown_fields(const MessageType& type, const MessageTable& table);

/// Which unknown fields a new value already contains, so that they need not be copied from the stored value.
struct ContainedUnknownFields {
  /// True if the value contains those inside blobs. Otherwise they are copied from the matching stored element: in a
  /// map by key, and in a list by equal value, or else by position if the length is unchanged.
  bool in_blobs = false;
  /// The struct that produced the value, if any. It tells which plain messages keep their unknown fields.
  const MessageTable* table = nullptr;
  bool at_this_level = false;
};

/// Returns `fresh` plus the unknown fields of `old`, except those that `carrying` says it already has.
[[nodiscard]] std::string keep_unknown_fields(const MessageType& type, std::string_view old, std::string_view fresh,
                                              ContainedUnknownFields carrying = {});

}  // namespace mayfly::detail
