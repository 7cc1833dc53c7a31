#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/diary.h"
#include "mayfly/rerun.h"
#include "support/scratch_folder.h"

namespace mayfly {

/// A game whose server depends on nothing but its seed and its clients: it has handovers, refusals, commands, interest,
/// rate caps, budgets and access rules.
class RandomGame final : public System {
 public:
  explicit RandomGame(Server& server) : server_(server), dice_(static_cast<std::uint32_t>(server.seed())) {
    add_picky_validators(server);
    server.scene().add_system<Player>(dice_, playing_);
  }

  void postupdate(World& world, const Frame&) override {
    meddle(world, dice_);
    for (const auto& [entity, metadata] : world.query<Metadata>()) {
      if (!world.has<Position>(entity)) world.add(entity, Position{.x = dice_.below(40) - 20.0});
      if (dice_.one_in(2)) world.write<Position>(entity).x += dice_.below(5) - 2;
      if (server_.seed() % 2 == 0 && dice_.one_in(60)) restrict(world, entity);
    }
    for (const auto& [connection, details] : world.query<Connection>()) {
      if (dice_.one_in(60)) server_.set_interest(connection, queries());
      if (dice_.one_in(80)) server_.set_budget(connection, dice_.one_in(3) ? 30 : 0);
      if (dice_.one_in(50)) server_.set_attributes(connection, {dice_.one_in(2) ? "red" : "blue"});
    }
  }

 private:
  std::vector<InterestQuery> queries() {
    if (dice_.one_in(2)) return std::vector<InterestQuery>(dice_.one_in(4) ? 0 : 1);
    InterestQuery query{.constraint = {.sphere = Sphere{.radius = 12}}, .max_rate = dice_.one_in(3) ? 10.0 : 0.0};
    if (dice_.one_in(3)) query.components = component_ids<Metadata, Health>();
    return {query};
  }

  void restrict(World& world, Entity entity) {
    Access access;
    dice_.one_in(2) ? void(access.read = {.any_of = {"red"}}) : set_readers<Bag>(access, {.any_of = {"blue"}});
    world.has<Access>(entity) ? world.remove<Access>(entity) : void(world.add(entity, access));
  }

  Server& server_;
  Dice dice_;
  bool playing_ = true;
};

/// Each in a folder of its own.
template <class Check>
void for_each_seed(std::uint32_t count, Check check) {
  for (const std::uint32_t seed : seeds(count)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const test::ScratchFolder folder;
    check(seed);
    if (::testing::Test::HasFailure()) return;
  }
}

/// Plays RandomGame over bad lines. It leaves server.mayfly and a file for each client in the working folder.
struct RandomSession {
  static constexpr std::array names{"slow", "even", "fast"};
  static ServerOptions server_options() { return {.authenticate = grant_what_is_asked, .handover_timeout = 150ms}; }
  static std::string file_of(const std::string& name) { return name + ".mayfly"; }

  /// With a `first_tick` above 0, each peer starts to capture at about that tick.
  explicit RandomSession(std::uint32_t seed, int first_tick = 0, int send_threads = 1) {
    Log log;
    Dice dice(seed + 1000);
    const bool playing = true;
    const auto capture_of = [&](const std::string& name) {
      return CaptureOptions{.file = first_tick == 0 ? file_of(name) : "", .keyframe_period = 300ms};
    };
    ServerOptions options = server_options();
    options.logger = log.logger();
    options.capture = capture_of("server");
    options.seed = seed;
    if (seed % 3 == 0) options.url = "quic://127.0.0.1:0";
    options.send_threads = send_threads;
    Rig rig(game::schema(), options);
    Server& server = rig.server();
    server.scene().add_system<RandomGame>(server);

    const std::array<LoopOptions, 3> loops{{{13, StepType::Variable}, {50}, {120}}};
    std::vector<Client*> clients;
    std::vector<Diary*> live_diaries;
    for (const char* name : names) {
      Client& client = rig.add_client({.join_payload = name,
                                       .loop = loops.at(clients.size()),
                                       .capture = capture_of(name),
                                       .logger = log.logger()});
      clients.push_back(&client);
      live_diaries.push_back(&client.scene().add_system<Diary>(client));
      client.scene().add_system<Player>(dice, playing);
      rig.link(client).set_latency(std::chrono::milliseconds{dice.below(80)});
      rig.link(client).set_datagram_fate(
          [&dice] { return std::vector<Duration>(dice.below(3), std::chrono::milliseconds{dice.below(120)}); });
    }
    for (int tick = 0; tick < 250; ++tick) {
      if (tick == first_tick && tick != 0) {
        EXPECT_TRUE(server.capture().start(file_of("server")));
        for (std::size_t index = 0; index < names.size(); ++index) {
          EXPECT_TRUE(clients[index]->capture().start(file_of(names.at(index))));
          live_diaries[index]->pages.clear();
        }
      }
      Client& client = *dice.pick(clients);
      if (dice.one_in(150)) client.disconnect();
      disturb(rig, client, dice);
      rig.tick();
      checksums[server.server_tick()] = server.world().checksum();
    }
    EXPECT_TRUE(server.capture().stop());
    for (std::size_t index = 0; index < names.size(); ++index) {
      EXPECT_TRUE(clients[index]->capture().stop());
      diaries[names.at(index)] = live_diaries[index]->pages;
    }
  }

  std::map<std::string, std::vector<Diary::Page>> diaries;
  /// The server's, after each tick.
  std::map<std::uint64_t, std::uint64_t> checksums;
};

}  // namespace mayfly
