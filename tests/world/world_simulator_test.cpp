#include "roaming_game.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;

/// Walkers cross borders in most ticks, so the faults meet handovers at each of their steps.
class WorldSimulation {
 public:
  explicit WorldSimulation(std::uint32_t seed) : game_(seed, 12) {}

  void run() {
    game_.start(2 + dice_.below(2));
    for (const char* name : {"ann", "bob"}) {
      clients_.push_back(&rig_.join(dice_.pick(rig_.nodes), name));
      seen_.emplace_back(*clients_.back());
    }
    game_.is_trading = true;
    rig_.after_tick = std::bind_front(&WorldSimulation::check_single_owners, this);
    for (int round = 0; round < 4 && !::testing::Test::HasFailure(); ++round) {
      set_conditions(dice_.below(3));
      play(10 + dice_.below(30));
      cause_fault();
    }
    set_conditions(0);
    play(160);
    game_.settle();
    rig_.run_for(3s);
    wait_for_handovers();
    if (!::testing::Test::HasFailure()) check_end();
    if (::testing::Test::HasFailure()) ADD_FAILURE() << story_ << "\n" << rig_.logs();
  }

 private:
  using Node = WorldRig::Node;

  void set_conditions(int badness) {
    story_ += " badness" + std::to_string(badness);
    rig_.broker.fate = [this, badness]() -> std::optional<Duration> {
      if (badness == 2 && dice_.one_in(10)) return std::nullopt;
      return badness != 0 && dice_.one_in(4) ? dice_.below(100UL * badness) * 1ms : 0ms;
    };
    for (Node& node : rig_.nodes) {
      node.store->latency = [this, badness] { return badness != 0 ? dice_.below(80UL * badness) * 1ms : 0ms; };
      node.store->loses_answer = [this, badness] { return badness == 2 && dice_.one_in(20); };
    }
  }

  void cause_fault() {
    Node& node = dice_.pick(rig_.nodes);
    const int kind = dice_.below(7);
    const int ticks = dice_.one_in(2) ? dice_.below(20) : 60 + dice_.below(40);
    story_ += " fault" + std::to_string(kind) + "/" + std::to_string(node.member->id()) + "/" + std::to_string(ticks);
    const bool has_other = rig_.nodes.size() > 1;
    if (kind == 0 && has_other) rig_.crash(node);
    if (kind == 1 && has_other) draining_.insert(&node), node.member->drain();
    if (kind == 2 || !has_other) return void(rig_.add_server());
    if (kind < 3) return;
    const auto set_fault = [&](bool is_on) {
      for (Node& each : rig_.nodes) {
        const bool is_hit = is_on && (&each == &node || kind == 6);
        each.is_paused = is_hit && kind == 3;
        each.has_bus = !is_hit || kind != 4;
        each.store->state =
            is_hit && kind >= 5 ? VirtualStoreQueue::State::Unreachable : VirtualStoreQueue::State::Delayed;
      }
    };
    set_fault(true);
    play(ticks);
    set_fault(false);
    play(10);
  }

  void play(int ticks) {
    for (; ticks > 0; --ticks, rig_.tick()) {
      replace_stopped_servers();
      for (Client* client : clients_) {
        if (!client->synchronized() || client->state() != ClientState::Connected) continue;
        const EntityId target = dice_.pick(game_.walkers);
        targets_.push_back(target);
        client->world().request<game::Heal>(target, {static_cast<int>(targets_.size()) - 1});
        if (const Entity avatar = RoamingGame::avatar_in(*client)) {
          Position& position = client->world().write<Position>(avatar);
          position.x = std::fmod(position.x + 23, RoamingGame::width);
        }
      }
    }
  }

  // There is always a server that stays, since a world that starts again gives its scenery new ids.
  void replace_stopped_servers() {
    for (auto next = rig_.nodes.begin(); next != rig_.nodes.end();) {
      Node& node = *next++;
      const bool is_drained =
          draining_.contains(&node) && !node.is_paused && node.store->is_reachable() && node.member->is_drained();
      if (!is_drained && !node.member->has_lost_lease()) continue;
      draining_.erase(&node);
      if (rig_.nodes.size() == 1) rig_.add_server();
      rig_.stop(node);
    }
    std::erase_if(draining_, [this](const Node* node) {
      return std::ranges::none_of(rig_.nodes, [node](const Node& each) { return &each == node; });
    });
  }

  // An uneven load can move cells at any time, and an entity in transit has no owner.
  void wait_for_handovers() {
    std::uint64_t before = 0;
    int quiet_ticks = 0;
    const auto is_quiet = [&] {
      std::uint64_t departures = 0;
      for (const Node& node : rig_.nodes) departures += node.member->figures().departures;
      quiet_ticks = departures == std::exchange(before, departures) ? quiet_ticks + 1 : 0;
      return quiet_ticks == WorldRig::tick_rate;
    };
    EXPECT_TRUE(rig_.run_until(is_quiet, 5s)) << "entities at rest are still being handed over";
  }

  void check_single_owners() {
    for (const auto* ids : {&game_.walkers, &game_.children, &game_.scenery}) {
      for (const EntityId id : *ids) ASSERT_LE(rig_.owners_of(id).size(), 1U) << "entity " << id.value;
    }
  }

  void check_end() {
    for (const auto* ids : {&game_.walkers, &game_.children, &game_.scenery}) {
      if (ids == &game_.scenery && game_.set_up_count > 1) continue;
      for (const EntityId id : *ids) ASSERT_NE(game_.owner_of(id), nullptr) << "entity " << id.value;
    }
    EXPECT_EQ(game_.total_coins(), RoamingGame::starting_coins * std::ssize(game_.walkers));
    for (const auto& [number, count] : game_.heals) EXPECT_EQ(count, 1) << "request " << number;
    int durable_count = 0;
    for (const Observations& seen : seen_) {
      for (const auto& [number, status] : seen.outcomes) {
        if (status != CommandStatus::Success) continue;
        ++durable_count;
        EXPECT_EQ(std::ranges::count(game_.value_of<game::Bag>(targets_[number]).slots, number), 1)
            << "request " << number;
      }
    }
    EXPECT_GT(durable_count, 0);
    for (Client* client : clients_) check_view(*client);
  }

  void check_view(Client& client) {
    // The simulation may have left it no server that it has been told of.
    if (client.state() != ClientState::Connected) return;
    const World& world = client.world();
    const Entity avatar = RoamingGame::avatar_in(client);
    ASSERT_TRUE(world.alive(avatar));
    ASSERT_NE(game_.owner_of(world.id_of(avatar)), nullptr);
    EXPECT_EQ(world.get<Position>(avatar), game_.value_of<Position>(world.id_of(avatar)));
    std::size_t entities = 0;
    for (const Node& node : rig_.nodes) entities += node.member->figures().entities;
    EXPECT_EQ(world.query<Position>().count(), entities);
    for (const EntityId id : game_.walkers) {
      ASSERT_TRUE(world.alive(world.entity_with(id))) << "entity " << id.value;
      EXPECT_EQ(world.get<game::Health>(world.entity_with(id)), game_.value_of<game::Health>(id));
      EXPECT_EQ(world.get<game::Bag>(world.entity_with(id)), game_.value_of<game::Bag>(id));
      EXPECT_NEAR(world.get<Position>(world.entity_with(id)).x, game_.value_of<Position>(id).x, 0.01);
    }
  }

  std::list<Observations> seen_;
  RoamingGame game_;
  WorldRig& rig_ = game_.rig;
  Dice& dice_ = game_.dice;
  std::vector<Client*> clients_;
  /// By the request's number.
  std::vector<EntityId> targets_;
  std::set<const Node*> draining_;
  std::string story_;
};

TEST(WorldSimulator, NothingIsLostOrDoubledThroughAnyFaults) {
  for (const std::uint32_t seed : seeds(10)) {
    SCOPED_TRACE("MAYFLY_SEED=" + std::to_string(seed));
    WorldSimulation(seed).run();
    if (HasFailure()) return;
  }
}

}  // namespace
}  // namespace mayfly::detail
