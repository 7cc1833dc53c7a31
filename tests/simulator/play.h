#pragma once

#include "simulator/economy.h"
#include "simulator/rule_checker.h"
#include "support/random_rules.h"

namespace mayfly::simulator {

/// What any peer does at random with the authority that it has.
class Play {
 public:
  /// `checker` is null for the server.
  Play(Dice& dice, History& history, World& world, RuleChecker* checker)
      : dice_(dice), history_(history), world_(world), checker_(checker) {}

  /// `economy` is null on a client, and in some runs.
  void answer(Economy* economy = nullptr) {
    for (const auto& [entity, requests] : world_.query<CommandRequests<Ping>>()) {
      for (const auto& request : requests) {
        const auto pong = [&] { respond(request, -request.payload.value); };
        economy != nullptr ? economy->trade(entity, pong) : pong();
      }
    }
    for (const auto& [entity, requests] : world_.query<CommandRequests<Heal>>()) {
      for (const auto& request : requests) {
        if (!world_.alive(entity) || !world_.has_authority<Health>(entity) || dice_.one_in(8)) continue;
        world_.atomically({entity}, [&, target = entity] { respond(request, write_health(target)); });
        grouped_.insert(entity);
        if (checker_ != nullptr) checker_->note_group(entity);
      }
    }
  }

  void act() {
    for (const auto& [entity, health] : world_.query<Health>()) {
      const Entity target = entity;
      if (checker_ != nullptr && dice_.one_in(40))
        ask([&](Stamp stamp) { return world_.request<Heal>(target, {stamp}, {.timeout = 2s}); }, target);
      if (!world_.has_authority<Health>(entity)) continue;
      if (dice_.one_in(3) && !grouped_.contains(entity)) write_health(entity);
      while (dice_.one_in(4)) emit(entity);
      if (dice_.one_in(20)) throw_in_group(entity);
      if (dice_.one_in(3)) world_.delay_handover<Health>(entity);
    }
    if (checker_ != nullptr && dice_.one_in(6))
      ask([&](Stamp stamp) { return world_.request<Ping>({stamp}, {.timeout = 1h}); }, {});
  }

  void release() {
    for (const auto& [entity, health] : world_.query<Health>()) world_.release_authority<Health>(entity);
  }

 private:
  Stamp note(Entity entity) {
    return history_.note({world_.id_of(entity).value, checker_ != nullptr ? checker_->session() : nullptr});
  }

  void respond(const auto& request, Stamp answer) {
    ASSERT_TRUE(history_.handled.emplace(request.payload.value, answer).second) << "rules 23, 29: handled twice";
    request.respond({answer});
  }

  void ask(const auto& send, Entity target) {
    const Stamp stamp = note(target);
    checker_->note_request(send(stamp), stamp);
  }

  Stamp write_health(Entity entity) {
    const Stamp stamp = note(entity);
    world_.write<Health>(entity) = {stamp, -stamp};
    if (checker_ != nullptr) checker_->note_write(entity, stamp);
    return stamp;
  }

  /// No stamp is 0, so the chronicle fails if any of this gets out.
  void throw_in_group(Entity entity) {
    Health& health = world_.write<Health>(entity);
    const auto spoil = [&] {
      health = {.current = 0, .maximum = 1};
      world_.emit(entity, Damaged{0});
      if (checker_ == nullptr) world_.destroy(entity);
      throw std::runtime_error("undone");
    };
    EXPECT_THROW(world_.atomically(spoil), std::runtime_error);
  }

  void emit(Entity entity) {
    const Stamp stamp = note(entity);
    world_.emit(entity, Damaged{stamp});
    checker_ != nullptr ? checker_->note_event(entity, stamp) : history_.add_event(stamp);
  }

  Dice& dice_;
  History& history_;
  World& world_;
  RuleChecker* checker_;
  std::set<Entity> grouped_;
};

/// What only the server does at random: it makes, moves, hides and hands out entities.
class Director {
 public:
  struct Style {
    bool has_rules;
    /// Budgets and rate caps.
    bool defers;
    /// Enough bytes to fill the line to a client that does not read.
    bool floods;
  };

  Director(Dice& dice, History& history, Server& server, Style style)
      : dice_(dice),
        history_(history),
        server_(server),
        world_(server.world()),
        style_(style),
        rules_(dice, style.defers ? RandomRules::Extra::RateCaps : RandomRules::Extra::Nothing) {}

  void act() {
    present_.clear();
    for (SessionRecord& session : history_.sessions) {
      if (world_.alive(session.viewer.connection)) present_.push_back(&session);
    }
    while (world_.query<Metadata>().count() < 10) {
      const Point at = rules_.point(30);
      newest_ = world_.spawn(Metadata{}, Position{at.x, at.y, at.z}, Health{});
    }
    for (SessionRecord* session : present_) change_session(*session);
    for (const auto& [entity, metadata] : world_.query<Metadata>()) change_entity(entity);
  }

 private:
  void change_session(SessionRecord& session) {
    Viewer& viewer = session.viewer;
    if (style_.defers || style_.floods) session.first_inexact_tick = 0;
    if (style_.defers && dice_.one_in(30)) server_.set_budget(viewer.connection, dice_.below(4) * 30);
    if (!style_.has_rules) return;
    if (dice_.one_in(40)) {
      server_.set_interest(viewer.connection, viewer.queries = rules_.queries(), viewer.anchor = newest_);
      viewer.has_had_queries = true;
      viewer.anchor_id = world_.id_of(newest_).value;
    }
    if (dice_.one_in(40)) server_.set_attributes(viewer.connection, viewer.attributes = {rules_.colour()});
  }

  void change_entity(Entity entity) {
    if (dice_.one_in(3) && world_.has_authority<Position>(entity)) {
      Position& at = world_.write<Position>(entity);
      const Point step = rules_.point(dice_.one_in(10) ? 40 : 4);
      at = {std::fmod(at.x + step.x, 50), at.y, std::fmod(at.z + step.z, 50)};
    }
    if (dice_.one_in(40)) world_.remove<Bag>(entity);
    if (dice_.one_in(10) && !world_.has<Bag>(entity)) world_.add<Bag>(entity);
    if (dice_.one_in(4) && world_.has_authority<Bag>(entity)) {
      Bag& bag = world_.write<Bag>(entity);
      bag.items[rules_.colour()] = dice_.below(3);
      bag.items.erase(rules_.colour());
      if (style_.floods) bag.label.assign(20'000, static_cast<char>('a' + dice_.below(26)));
    }
    if (!present_.empty() && dice_.one_in(40)) {
      world_.assign_authority<Health>(entity,
                                      dice_.one_in(4) ? world_.connection() : dice_.pick(present_)->viewer.connection);
    }
    if (!present_.empty() && dice_.one_in(300)) tie(entity, dice_.pick(present_)->viewer);
    if (style_.has_rules) change_rules(entity);
    if (dice_.one_in(150)) destroy(entity);
  }

  void destroy(Entity entity) {
    for (SessionRecord& session : history_.sessions)
      session.viewer.has_had_queries |= session.viewer.tied.contains(entity) && world_.has<Interest>(entity);
    world_.destroy(entity);
  }

  void tie(Entity entity, Viewer& viewer) {
    for (SessionRecord& session : history_.sessions) session.viewer.tied.erase(entity);
    viewer.tied.insert(entity);
    world_.tie(entity, viewer.connection);
  }

  void change_rules(Entity entity) {
    if (dice_.one_in(80)) {
      Access access = rules_.access();
      // Clients write only Health, which is all that the chronicle follows the writers of.
      for (auto& [component, rules] : access.components) {
        if (component != component_id<Health>) rules.write.reset();
      }
      world_.add(entity, access);
    }
    if (dice_.one_in(120)) world_.add(entity, Interest{rules_.queries()});
    if (dice_.one_in(60)) world_.remove<Access>(entity);
    if (dice_.one_in(60)) world_.remove<Interest>(entity);
  }

  Dice& dice_;
  History& history_;
  Server& server_;
  World& world_;
  Style style_;
  RandomRules rules_;
  std::vector<SessionRecord*> present_;
  Entity newest_;
};

}  // namespace mayfly::simulator
