#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "mayfly/client.h"

namespace mayfly {

/// For one frame: the events whose tick the view reaches in that frame, oldest first. A query that names it also
/// matches removed entities.
template <Event E>
struct DueEvents : std::vector<E> {
  using lifetime = Temporary;
  using outlives_entity = void;
};

/// A client system that delivers each `E` again, as DueEvents<E>, when remote entities are drawn at its tick. Use it
/// for effects that must line up with them, such as an explosion.
template <Event E>
class DueEventSystem final : public System {
 public:
  explicit DueEventSystem(Client& client)
      : System({.priority = priority::highest, .runs_in_engine_loop = true}), clock_(client.server_clock()) {}

  void preupdate(World& world, const Frame& /*frame*/) override {
    if (clock_.has_jumped()) waiting_.clear();
    for (auto [entity, events, ticks] : world.query<ReceivedEvents<E>, EventTicks<E>>()) {
      for (std::size_t index = 0; index < events.size(); ++index)
        waiting_.push_back({entity, ticks[index], events[index]});
    }
    // The view stops with the connection.
    const bool has_ended = world.has<Disconnected>(world.connection());
    std::erase_if(waiting_, [&](Waiting& waiting) {
      if (!world.exists(waiting.entity)) return true;
      if (!has_ended && static_cast<double>(waiting.tick) > clock_.frame_view_tick()) {
        if (!world.alive(waiting.entity)) world.add<detail::KeepRemoved>(waiting.entity);
        return false;
      }
      if (!world.has<DueEvents<E>>(waiting.entity)) world.add<DueEvents<E>>(waiting.entity);
      world.write<DueEvents<E>>(waiting.entity).push_back(std::move(waiting.event));
      return true;
    });
  }

 private:
  struct Waiting {
    Entity entity;
    std::uint64_t tick;
    E event;
  };

  void skip(World& /*world*/) override { waiting_.clear(); }

  const ServerClock& clock_;
  std::vector<Waiting> waiting_;
};

}  // namespace mayfly
