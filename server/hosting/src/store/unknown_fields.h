#pragma once

// What a later build has stored must outlast an earlier one, as after a roll-back. All bytes here are valid.

#include <string>
#include <string_view>

#include "schema/message_type.h"

namespace mayfly::detail {

/// At any depth.
[[nodiscard]] bool has_unknown_fields(const MessageType& type, std::string_view bytes);

/// `fresh`, which is canonical, with the fields of `old` that the type lacks. Those inside a map follow their key.
/// Those inside a list follow an element that is unchanged, or else its position if the length is the same.
[[nodiscard]] std::string keep_unknown_fields(const MessageType& type, std::string_view old, std::string_view fresh);

}  // namespace mayfly::detail
