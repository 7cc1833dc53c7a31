#pragma once

namespace mayfly::detail {

/// Raises the soft limit, usually 1,024, to the hard limit. Only programs call this, never the library, since it would
/// break a game that uses select().
void raise_descriptor_limit();

}  // namespace mayfly::detail
