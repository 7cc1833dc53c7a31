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

namespace detail {

/// Holds events until the view reaches their ticks.
template <class Item>
class DueEventQueue {
 public:
  explicit DueEventQueue(const ServerClock& clock) : clock_(clock) {}

  /// Call it before adding a frame's events.
  void begin_frame() {
    if (clock_.has_jumped()) clear();
  }
  void add(Entity entity, std::uint64_t tick, Item event) { waiting_.push_back({entity, tick, std::move(event)}); }
  void clear() { waiting_.clear(); }

  /// Calls `deliver(entity, tick, event)` for each event that is due, and keeps the entities of the others readable.
  template <class Deliver>
  void release(World& world, Deliver deliver) {
    // The view stops with the connection.
    const bool has_ended = world.has<Disconnected>(world.connection());
    std::erase_if(waiting_, [&](Waiting& waiting) {
      if (!world.exists(waiting.entity)) return true;
      if (!has_ended && static_cast<double>(waiting.tick) > clock_.frame_view_tick()) {
        if (!world.alive(waiting.entity)) world.add<KeepRemoved>(waiting.entity);
        return false;
      }
      deliver(waiting.entity, waiting.tick, std::move(waiting.event));
      return true;
    });
  }

 private:
  struct Waiting {
    Entity entity;
    std::uint64_t tick;
    Item event;
  };

  const ServerClock& clock_;
  std::vector<Waiting> waiting_;
};

}  // namespace detail

/// A client system that delivers each `E` again, as DueEvents<E>, when remote entities are drawn at its tick. Use it
/// for effects that must line up with them, such as an explosion.
template <Event E>
class DueEventSystem final : public System {
 public:
  explicit DueEventSystem(Client& client)
      : System({.priority = priority::highest, .runs_in_engine_loop = true}), queue_(client.server_clock()) {}

  void preupdate(World& world, const Frame& /*frame*/) override {
    queue_.begin_frame();
    for (auto [entity, events, ticks] : world.query<ReceivedEvents<E>, EventTicks<E>>()) {
      for (std::size_t index = 0; index < events.size(); ++index) queue_.add(entity, ticks[index], events[index]);
    }
    queue_.release(world, [&world](Entity entity, std::uint64_t /*tick*/, E event) {
      if (!world.has<DueEvents<E>>(entity)) world.add<DueEvents<E>>(entity);
      world.write<DueEvents<E>>(entity).push_back(std::move(event));
    });
  }

 private:
  void skip(World& /*world*/) override { queue_.clear(); }

  detail::DueEventQueue<E> queue_;
};

}  // namespace mayfly
