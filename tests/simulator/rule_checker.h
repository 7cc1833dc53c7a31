#pragma once

#include "simulator/history.h"
#include "support/random_play.h"

namespace mayfly::simulator {

/// Checks all that one client's systems see, in every frame, against the chronicle.
class RuleChecker {
 public:
  RuleChecker(History& history, Client& client, std::string name)
      : history_(history), client_(client), world_(client.world()), name_(std::move(name)) {}

  /// Null between sessions.
  [[nodiscard]] const SessionRecord* session() const { return session_; }
  [[nodiscard]] bool was_in_session() const { return was_in_session_; }
  [[nodiscard]] bool awaits_nothing() const { return requests_.empty(); }

  void check_frame() {
    if (world_.has<Connected>(world_.connection())) find_session();
    was_in_session_ = session_ != nullptr;
    health_.follow(world_);
    bag_.follow(world_);
    check_handles();
    check_responses();
    if (session_ != nullptr) check_events();
    if (world_.has<Disconnected>(world_.connection())) session_ = nullptr;
    if (session_ == nullptr) {
      ASSERT_EQ(world_.query<Health>().count(), 0U);
      return;
    }
    check_view(client_.server_tick(), client_.server_tick() < session_->first_inexact_tick);
    check_updates();
  }

  /// Once the network has been healed and all is quiet.
  void check_convergence(std::uint64_t tick) {
    ASSERT_NE(session_, nullptr) << "it never got back in";
    ASSERT_EQ(client_.state(), ClientState::Connected);
    ASSERT_THAT(requests_, IsEmpty()) << "rules 23, 29: no response";
    ASSERT_TRUE(session_->views.contains(tick));
    has_converged_ = true;
    check_view(tick, /*is_exact=*/true);
    ASSERT_THAT(events_due(tick).first, IsEmpty()) << "rule 29: an event was lost";
    for (const auto& [id, holder] : history_.ticks.at(tick).holders) {
      ASSERT_EQ(world_.has_authority<Health>(world_.entity_with({id})), holder == session_->viewer.connection)
          << "rule 15";
    }
    for (const auto& [entity, known] : known_) {
      for (const Stamp event : known.own_events) ASSERT_TRUE(history_.event_ticks.contains(event)) << "rule 29: lost";
      if (known.own_write != 0 && !known.may_be_refused)
        ASSERT_EQ(world_.get<Health>(entity).current, known.own_write) << "a write was lost";
    }
  }

  void note_write(Entity entity, Stamp stamp) {
    Known& known = known_.at(entity);
    known.health = known.own_write = stamp;
    known.may_be_refused |= history_.validates && is_forbidden(stamp);
  }
  void note_event(Entity entity, Stamp stamp) { known_.at(entity).own_events.push_back(stamp); }
  /// It fails if its answer comes too late.
  void note_group(Entity entity) { known_.at(entity).may_be_refused = true; }
  void note_request(RequestId id, Stamp stamp) { requests_[id] = stamp; }

  /// How often a value has been ahead of the stream.
  int overtakings = 0;

 private:
  struct Known {
    std::uint64_t id;
    /// What its notifications and own writes add up to.
    std::optional<Stamp> health{};
    // These are under the present grant, so none of it may be lost.
    Stamp own_write = 0;
    bool may_be_refused = false;
    std::vector<Stamp> own_events{};
    /// No value may be from before this tick: for the whole entity, and by component.
    std::uint64_t least_tick = 0;
    std::map<std::uint32_t, std::uint64_t> least_ticks{};
  };

  void find_session() {
    ASSERT_EQ(session_, nullptr) << "Connected twice";
    for (const SessionRecord& session : history_.sessions) {
      if (session.name == name_ && session.views.contains(client_.server_tick())) session_ = &session;
    }
    ASSERT_NE(session_, nullptr) << "rule 30: a tick of no session of its own";
    checked_tick_ = session_->views.begin()->first - 1;
  }

  void check_handles() {
    for (const auto& [entity, added] : world_.query<EntityAdded>()) {
      ASSERT_TRUE(
          known_.try_emplace(entity, Known{.id = world_.id_of(entity).value, .least_tick = checked_tick_ + 1}).second);
    }
    for (const auto& [entity, removed] : world_.query<EntityRemoved>()) ASSERT_EQ(known_.erase(entity), 1U);
    for (auto& [entity, known] : known_) {
      ASSERT_EQ(world_.entity_with({known.id}), entity) << "rule 29: a handle no longer holds";
      if (world_.has<AuthorityChanges<Health>>(entity) || !world_.has_authority<Health>(entity)) {
        known.own_write = 0;
        known.may_be_refused = false;
        known.own_events.clear();
      }
    }
  }

  void check_responses() {
    const auto check = [this](const auto& response) {
      const auto request = requests_.extract(response.id);
      ASSERT_TRUE(request) << "rules 23, 30: a second response, or another's";
      ASSERT_EQ(response.request.value, request.mapped());
      if (response.ok()) ASSERT_EQ(response.response.value, history_.handled.at(request.mapped()));
    };
    for (const auto& response : items<CommandResponses<Ping>>(world_, world_.connection())) {
      check(response);
      const bool may_fail = world_.has<Disconnected>(world_.connection());
      ASSERT_TRUE(response.ok() || (may_fail && response.status == CommandStatus::Disconnected))
          << to_string(response.status);
    }
    for (const auto& response : items<CommandResponses<Heal>>(world_, world_.connection())) {
      check(response);
      const Entity target = world_.entity_with({history_.deed(response.request.value).entity});
      if (!response.ok() || !world_.alive(target) || !world_.has<Health>(target)) continue;
      ASSERT_GE(world_.get<Health>(target).current, response.response.value) << "rule 24";
    }
  }

  /// Those that it must have had by then, and the place in the order of each that it may have had.
  std::pair<std::set<Stamp>, std::map<Stamp, std::size_t>> events_due(std::uint64_t last_tick) const {
    std::set<Stamp> required;
    std::map<Stamp, std::size_t> allowed;
    for (std::uint64_t tick = checked_tick_ + 1; tick <= last_tick; ++tick) {
      const View& view = session_->views.at(tick);
      for (const auto [stamp, entity] : history_.ticks.at(tick).events) {
        if (history_.deed(stamp).by == session_) continue;
        const bool is_seen = view.contains(entity) && view.at(entity).contains(component_id<Health>);
        if (is_seen) required.insert(stamp);
        // The model has no view of an entity in its last tick.
        if (is_seen || !history_.ticks.at(tick).entities.contains(entity)) allowed.emplace(stamp, allowed.size() + 1);
      }
    }
    return {required, allowed};
  }

  void check_events() {
    auto [required, allowed] = events_due(client_.server_tick());
    checked_tick_ = client_.server_tick();
    for (const auto& [entity, events] : world_.query<ReceivedEvents<Damaged>>()) {
      std::size_t last_place = 0;
      for (const Damaged& event : events) {
        const auto due = allowed.extract(event.amount);
        ASSERT_TRUE(due) << "rules 13, 19, 29: event " << event.amount << " came twice, or was not for it";
        ASSERT_GT(due.mapped(), std::exchange(last_place, due.mapped())) << "rule 2";
        required.erase(event.amount);
        if (known_.contains(entity)) known_.at(entity).least_tick = history_.event_ticks.at(event.amount);
      }
    }
    ASSERT_THAT(required, IsEmpty()) << "rules 11, 29: an event was lost";
  }

  void check_view(std::uint64_t tick, bool is_exact) {
    const View& view = session_->views.at(tick);
    if (is_exact) ASSERT_EQ(known_.size(), view.size()) << "rules 1, 6, 14, in tick " << tick;
    for (const auto& [entity, known] : known_) {
      ASSERT_TRUE(view.contains(known.id)) << "rule 13: it has entity " << known.id << " in tick " << tick;
      check_value(entity, &Values::health, tick, is_exact);
      check_value(entity, &Values::position, tick, is_exact);
      check_value(entity, &Values::bag, tick, is_exact);
      if (!world_.has_authority<Health>(entity)) continue;
      ASSERT_EQ(history_.ticks.at(tick).holders.at(known.id), session_->viewer.connection) << "rule 15";
    }
  }

  template <class T>
  void check_value(Entity entity, std::optional<T> Values::* member, std::uint64_t tick, bool is_exact) {
    const std::uint64_t id = known_.at(entity).id;
    const std::optional<T> value = Values::of(world_, entity).*member;
    const bool is_due = session_->views.at(tick).at(id).contains(component_id<T>);
    ASSERT_TRUE(is_exact ? value.has_value() == is_due : !value || is_due)
        << "rules 6, 13: entity " << id << ", component " << component_id<T>;
    // A writer is ahead of the server, and stays so until it hears that its release has been taken.
    if (!value || world_.has_authority<T>(entity) || is_released(entity, component_id<T>, tick)) return;
    const auto was_so = [&](const auto& record) {
      return record.second.entities.contains(id) && record.second.entities.at(id).*member == value;
    };
    if (history_.has_lane && !has_converged_)
      return check_latest_value(known_.at(entity), component_id<T>, tick, was_so);
    const bool is_true = is_exact ? was_so(*history_.ticks.find(tick))
                                  : std::any_of(std::make_reverse_iterator(history_.ticks.upper_bound(tick)),
                                                history_.ticks.rend(), was_so);
    ASSERT_TRUE(is_true) << "rule 6: entity " << id << ", component " << component_id<T> << ", in tick " << tick;
  }

  /// It may be behind the stream or ahead of it. But it never goes back, and keeps its order with its entity's events.
  void check_latest_value(Known& known, std::uint32_t component, std::uint64_t streams_tick, const auto& was_so) {
    SCOPED_TRACE("entity " + std::to_string(known.id) + ", component " + std::to_string(component));
    const auto could_see = [&](std::uint64_t tick, std::uint32_t part) {
      const auto view = session_->views.find(tick);
      return view != session_->views.end() && view->second.contains(known.id) &&
             view->second.at(known.id).contains(part);
    };
    std::uint64_t& least = known.least_ticks[component];
    const auto found =
        std::find_if(history_.ticks.lower_bound(std::max(least, known.least_tick)), history_.ticks.end(),
                     [&](const auto& record) { return was_so(record) && could_see(record.first, component); });
    ASSERT_NE(found, history_.ticks.end()) << "rules 1, 2, 13: a value that is out of order, or was not for it";
    least = found->first;
    for (std::uint64_t tick = streams_tick + 1; tick <= least; ++tick) {
      ASSERT_TRUE(could_see(tick, component)) << "rule 12: a value overtook its return to view";
      for (const auto [stamp, entity] : history_.ticks.at(tick).events) {
        const bool is_due =
            entity == known.id && history_.deed(stamp).by != session_ && could_see(tick, component_id<Health>);
        ASSERT_FALSE(is_due) << "rule 1: a value overtook an event";
      }
    }
    overtakings += least > streams_tick ? 1 : 0;
  }

  bool is_released(Entity entity, std::uint32_t component, std::uint64_t tick) const {
    return component == component_id<Health> &&
           history_.ticks.at(tick).holders.at(known_.at(entity).id) == session_->viewer.connection;
  }

  void check_updates() {
    for (auto& [entity, known] : known_) {
      const Health* health = world_.find<Health>(entity);
      if (health == nullptr) continue;
      if (world_.has<ComponentAdded<Health>>(entity)) {
        ASSERT_FALSE(world_.has<ReceivedUpdates<Health>>(entity)) << "rule 4";
        known.health = health->current;
      }
      for (const auto& update : items<ReceivedUpdates<Health>>(world_, entity)) {
        ASSERT_TRUE(update.current && update.current != known.health) << "rules 5, 29: an update that changes nothing";
        known.health = update.current;
      }
      ASSERT_EQ(known.health, health->current) << "rules 2, 29: a change with no update";
    }
  }

  History& history_;
  Client& client_;
  World& world_;
  std::string name_;
  const SessionRecord* session_ = nullptr;
  bool was_in_session_ = false;
  bool has_converged_ = false;
  std::uint64_t checked_tick_ = 0;
  std::map<Entity, Known> known_;
  std::map<RequestId, Stamp> requests_;
  Shadow<Health> health_;
  Shadow<Bag> bag_;
};

}  // namespace mayfly::simulator
