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

/// The same for one field, of a message that `depth` others enclose. It keeps the unknown fields inside blobs.
void append_canonical(const FieldType& field, std::string_view bytes, int depth, std::string& out);

}  // namespace mayfly::detail
