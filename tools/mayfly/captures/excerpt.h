#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mayfly::tool {

/// The part of a capture that a command is about.
struct Excerpt {
  std::string file{};
  /// A name or a number. Empty is a server's whole world, or whichever connection of a client has the ticks.
  std::string client{};
  // Both ticks are included.
  std::optional<std::uint64_t> from{};
  std::optional<std::uint64_t> to{};
};

}  // namespace mayfly::tool
