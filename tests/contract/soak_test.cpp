// Random play over slow and stalling lines, with every peer checking the contract in every frame.

#include <map>
#include "support/random_play.h"

namespace mayfly {
namespace {

void play(std::uint32_t seed) {
  Dice dice(seed);
  bool playing = true;
  Log log;
  Rig rig(game::schema(), {.handover_timeout = 150ms, .logger = log.logger()});
  Server& server = rig.server();
  add_picky_validators(server);
  std::vector<Player*> players{&server.scene().add_system<Player>(dice, playing)};
  server.scene().add_system<Meddler>().act = [&](World& world) {
    if (playing) meddle(world, dice);
  };

  std::vector<Client*> clients;
  for (const double rate : {13.0, 50.0, 120.0}) {
    clients.push_back(&rig.add_client({.loop = {.frames_per_second = rate}}));
    players.push_back(&clients.back()->scene().add_system<Player>(dice, playing));
    rig.link(*clients.back()).set_latency(std::chrono::milliseconds{dice.below(80)});
  }
  for (int tick = 0; tick < 300 && !::testing::Test::HasFailure(); ++tick) {
    disturb(rig, *dice.pick(clients), dice);
    rig.tick();
  }

  playing = false;
  for (Client* client : clients) rig.link(*client).release();
  rig.run_for(1s);
  for (Client* client : clients) {
    if (client->state() == ClientState::Disconnected) ASSERT_TRUE(client->connect());
  }
  rig.run_for(1s);
  for (Client* client : clients) EXPECT_THAT(rig.differences(*client), IsEmpty());
  for (const Player* player : players) EXPECT_THAT(player->pending, IsEmpty());
  EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("malformed")));
}

TEST(Soak, RandomPlayKeepsTheContractAndConverges) {
  for (const std::uint32_t seed : seeds(30)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    play(seed);
    if (HasFailure()) return;
  }
}

}  // namespace
}  // namespace mayfly
