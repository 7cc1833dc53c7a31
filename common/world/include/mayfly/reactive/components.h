#pragma once

#include <cstdint>

#include "mayfly/core/removal_reason.h"
#include "mayfly/ecs/entity.h"
#include "mayfly/reactive/list.h"
#include "mayfly/schema/reflect.h"

// Reactive components that report what happened to entities since the last frame. See also commands.h and connection.h.
namespace mayfly {

/// One Update for each tick in which another peer changed `T`. The component itself already holds the latest value.
template <Component T>
struct ReceivedUpdates : detail::List<Update<T>> {};

template <Event E>
struct ReceivedEvents : detail::List<E> {};

/// Accompanies ReceivedEvents<E>, with the server's tick of each event at the same index.
template <Event E>
struct EventTicks : detail::List<std::uint64_t> {};

/// The changes in this peer's authority over `T`, in order.
template <Component T>
struct AuthorityChanges : detail::List<Authority> {};

template <Component T>
struct ComponentAdded {
  using lifetime = detail::Reactive;
};

template <Component T>
struct ComponentRemoved {
  using lifetime = detail::Reactive;
  T last_value{};
};

struct EntityAdded {
  using lifetime = detail::Reactive;
};

/// The entity's values stay readable for this frame, and only queries with a reactive term match it.
struct EntityRemoved {
  using lifetime = detail::Reactive;
  RemovalReason reason{};
};

namespace detail {

/// Keeps a removed entity readable for one more frame.
struct KeepRemoved {
  using lifetime = Temporary;
};

}  // namespace detail

}  // namespace mayfly
