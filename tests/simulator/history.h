#pragma once

#include <deque>
#include <map>
#include <set>

#include "support/view_model.h"

namespace mayfly::simulator {

/// Every write, event and request has a number of its own, which rises with time. So any value says who made it and
/// when.
using Stamp = std::int32_t;

/// The validator, where a run has one, refuses these.
inline bool is_forbidden(Stamp stamp) { return stamp % 7 == 3; }

/// An entity's values, with a large label cut short.
struct Values {
  std::optional<Health> health;
  std::optional<Position> position;
  std::optional<Bag> bag;

  static Values of(const World& world, Entity entity) {
    Values values;
    if (const auto* health = world.find<Health>(entity)) values.health = *health;
    if (const auto* position = world.find<Position>(entity)) values.position = *position;
    if (const auto* bag = world.find<Bag>(entity)) {
      values.bag = Bag{.label = bag->label.substr(0, 8) + std::to_string(bag->label.size()), .items = bag->items};
    }
    return values;
  }
};

using View = std::map<std::uint64_t, std::set<std::uint32_t>>;

/// One session, as the server had it.
struct SessionRecord {
  std::string name;
  Viewer viewer;
  /// By tick.
  std::map<std::uint64_t, View> views{};
  /// Until this tick nothing can have put an update off.
  std::uint64_t first_inexact_tick = UINT64_MAX;
};

struct EventRecord {
  Stamp stamp;
  std::uint64_t entity;
};

struct TickRecord {
  std::map<std::uint64_t, Values> entities;
  /// The connection entity that writes each Health.
  std::map<std::uint64_t, Entity> holders;
  /// In the order of sending.
  std::vector<EventRecord> events;
};

/// What every peer has done, and what the server has had in each tick. It checks the server as it goes, and is what
/// the clients are checked against.
class History {
 public:
  struct Deed {
    std::uint64_t entity;
    /// Null for the server.
    const SessionRecord* by;
  };

  explicit History(bool validates) : validates(validates) {}

  Stamp note(Deed deed) {
    deeds_.push_back(deed);
    return static_cast<Stamp>(deeds_.size());
  }
  [[nodiscard]] const Deed& deed(Stamp stamp) const { return deeds_.at(stamp - 1); }

  /// Before the server's systems.
  void begin_tick(World& world, std::uint64_t number) {
    current_ = &ticks[number];
    for (const auto& [connection, joined] : world.query<Connected>()) {
      sessions.push_back({joined.identity.name, {nullptr, connection}});
    }
    for (const auto& [entity, events] : world.query<ReceivedEvents<Damaged>>()) {
      for (const Damaged& event : events) {
        ASSERT_EQ(deed(event.amount).entity, world.id_of(entity).value);
        ASSERT_GT(event.amount, last_event_[world.id_of(entity).value])
            << "rules 2, 29: an event out of order, or twice";
        add_event(event.amount);
      }
    }
  }

  void add_event(Stamp stamp) {
    current_->events.push_back({stamp, deed(stamp).entity});
    last_event_[deed(stamp).entity] = stamp;
    event_ticks[stamp] = ticks.rbegin()->first;
  }

  /// Once the tick has been sent.
  void end_tick(World& world, std::uint64_t number) {
    for (const auto& [entity, metadata] : world.query<Metadata>()) {
      const std::uint64_t id = world.id_of(entity).value;
      check_health(id, world.get<Health>(entity));
      current_->entities[id] = Values::of(world, entity);
      current_->holders[id] = world.authority_holder<Health>(entity);
    }
    for (SessionRecord& session : sessions) {
      if (!world.alive(session.viewer.connection)) continue;
      session.views[number] = ViewModel(world, session.viewer).view();
      if (world.get<Connection>(session.viewer.connection).reconnecting) {
        session.first_inexact_tick = std::min(session.first_inexact_tick, number);
      }
    }
  }

  const bool validates;
  /// Whether clients may have the latest-wins lane, which all of the game's values are on.
  bool has_lane = false;
  std::map<std::uint64_t, TickRecord> ticks;
  std::deque<SessionRecord> sessions;
  /// Of those that were accepted.
  std::map<Stamp, std::uint64_t> event_ticks;
  /// The requests that have reached a handler, with its answer.
  std::map<Stamp, Stamp> handled;

 private:
  void check_health(std::uint64_t id, const Health& health) {
    ASSERT_EQ(health.maximum, -health.current) << "rule 2: half of a write";
    const Stamp before = std::exchange(last_write_[id], health.current);
    if (health.current == before) return;
    ASSERT_GT(health.current, before) << "rule 20: an older write replaced a newer one";
    const Deed& write = deed(health.current);
    ASSERT_EQ(write.entity, id);
    ASSERT_FALSE(validates && write.by != nullptr && is_forbidden(health.current))
        << "rule 20: a refused write applied";
  }

  std::vector<Deed> deeds_;
  TickRecord* current_ = nullptr;
  std::map<std::uint64_t, Stamp> last_write_;
  std::map<std::uint64_t, Stamp> last_event_;
};

}  // namespace mayfly::simulator
