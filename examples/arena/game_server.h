#pragma once

#include <mayfly/server.h>

#include <cstddef>
#include <cstdint>
#include <ostream>

namespace arena {

struct MatchOptions {
  /// The match starts once this many have joined.
  std::size_t players{1};
  /// Zero means no time limit.
  mayfly::Seconds length{};
  int npcs{6};
  int damage{20};
};

/// A client joins with its player's name.
mayfly::Result<mayfly::Identity> check_name(const mayfly::JoinRequest& request);
/// The same, but the client may also ask for attributes, as a worker does. A client with no name is a spectator.
mayfly::Result<mayfly::Identity> check_name_and_trust(const mayfly::JoinRequest& request);

/// Adds the arena's world, systems and validators to a server. Match events are printed to `commentary`.
void host_arena(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary);

}  // namespace arena
