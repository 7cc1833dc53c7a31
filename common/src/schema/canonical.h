#pragma once

#include <string>
#include <string_view>

#include "schema/message_type.h"

namespace mayfly::detail {

/// Appends the bytes that a generated struct would give after decoding `bytes`, which must be valid: fields and map
/// keys in order, pieces merged, and no defaults or unknown fields.
void append_canonical(const MessageType& type, std::string_view bytes, std::string& out);

}  // namespace mayfly::detail
