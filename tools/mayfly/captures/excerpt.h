#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mayfly::tool {

/// The part of a capture that a command reads.
struct Excerpt {
  std::string file{};
  /// A name or a number. Empty selects a server's whole world, or the client's connection that has the ticks.
  std::string client{};
  // Both ends are inclusive.
  std::optional<std::uint64_t> from{};
  std::optional<std::uint64_t> to{};
};

}  // namespace mayfly::tool
