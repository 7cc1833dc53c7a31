#pragma once

#include <mayfly/server.h>

#include <cstddef>
#include <cstdint>
#include <ostream>

namespace arena {

struct MatchOptions {
  /// The match starts once this many have joined.
  std::size_t players{1};
  /// Zero plays for ever.
  mayfly::Seconds length{};
  int npcs{6};
  int damage{20};
};

/// A client joins with its player's name.
mayfly::Result<mayfly::Identity> check_name(const mayfly::JoinRequest& request);
/// The same, but the client may also ask for attributes, as a worker does. One with no name only watches.
mayfly::Result<mayfly::Identity> check_name_and_trust(const mayfly::JoinRequest& request);

/// Gives a server the arena's world, systems and validators. It tells `commentary` what happens.
void host_arena(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary);

}  // namespace arena
