#pragma once

#include <cstddef>

#include "mayfly/core/prefetch.h"
#include "remote_peer.h"

namespace mayfly::detail {

/// Calls `visit` for each item of a list of pointers to RemotePeer. A client's state is in several objects that have
/// left the cache since the last tick, so each is fetched a few clients ahead.
template <class Clients, class Visit>
void each_client(const Clients& clients, Visit visit) {
  const auto count = static_cast<std::ptrdiff_t>(clients.size());
  const auto is_listed = [count](std::ptrdiff_t index) { return index >= 0 && index < count; };
  for (std::ptrdiff_t index = -3; index < count; ++index) {
    if (is_listed(index + 3)) prefetch(&*clients[index + 3], sizeof(RemotePeer));
    if (is_listed(index + 2)) prefetch(&clients[index + 2]->stream(), sizeof(MessageStream));
    if (is_listed(index + 1)) clients[index + 1]->stream().prefetch_link();
    if (is_listed(index)) visit(*clients[index]);
  }
}

}  // namespace mayfly::detail
