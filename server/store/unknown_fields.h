#pragma once

// What a later build has stored must outlast an earlier one, as after a roll-back. All bytes here are valid.

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/schema/table.h"
#include "schema/message_type.h"

namespace mayfly::detail {

/// At any depth.
[[nodiscard]] bool has_unknown_fields(const MessageType& type, std::string_view bytes);

/// Whether the struct of a component carries the unknown fields of all that is inside its lists, maps and the like.
[[nodiscard]] bool carries_unknown_fields(const MessageType& type, const MessageTable& table);

/// Which unknown fields a fresh value has brought along by itself.
struct Carrying {
  /// Those inside lists, maps and the like. If not, they are matched up: in a map by key, and in a list by an unchanged
  /// element, or else by position if the length is the same.
  bool in_blobs = false;
  /// The struct that it comes from, if any, which says whether a plain message has.
  const MessageTable* table = nullptr;
  bool at_this_level = false;
};

/// `fresh` with the fields of `old` that the type lacks, apart from those that it carries.
[[nodiscard]] std::string keep_unknown_fields(const MessageType& type, std::string_view old, std::string_view fresh,
                                              Carrying carrying = {});

}  // namespace mayfly::detail
