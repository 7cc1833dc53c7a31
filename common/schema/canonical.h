#pragma once

#include <string>
#include <string_view>

#include "message_type.h"

namespace mayfly::detail {

/// Appends the bytes that a generated struct would give after decoding `bytes`, which must be valid: fields and map
/// keys in order, pieces merged, and no defaults. Unknown fields are dropped, or kept inside lists, maps and the like.
void append_canonical(const MessageType& type, std::string_view bytes, std::string& out,
                      Unknown in_blobs = Unknown::Drop);

}  // namespace mayfly::detail
