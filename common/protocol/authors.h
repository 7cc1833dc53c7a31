#pragma once

#include <cstdint>

namespace mayfly::detail {

/// A set of the systems that made a change, or that gave a response. A response is preceded by its own system's
/// changes, and other changes keep to the caller's budget. The low half is for the server's systems, and the high half
/// for clients'.
using Authors = std::uint64_t;

/// The server's own code, and game code that runs outside any system.
inline constexpr Authors server_itself = 1;

/// `systems` is from a client's Write or Response. A client that does not tell its systems apart sends 0.
constexpr Authors client_authors(std::uint32_t systems) { return Authors{systems != 0 ? systems : 1} << 32U; }

}  // namespace mayfly::detail
