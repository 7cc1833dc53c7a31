#pragma once

#include <string>
#include <string_view>

#include "message_type.h"

namespace mayfly::detail {

/// Appends the canonical encoding of `bytes`, which must be valid. This is what a generated struct would produce:
/// fields and map keys sorted, split messages merged, and defaults omitted. Unknown fields are dropped, except that
/// Unknown::Keep keeps those inside blobs (lists, maps and so on).
void append_canonical(const MessageType& type, std::string_view bytes, std::string& out,
                      Unknown in_blobs = Unknown::Drop);

}  // namespace mayfly::detail
