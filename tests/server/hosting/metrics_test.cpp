#include "hosting/metrics.h"

#include <spdlog/logger.h>
#include "hosting/json_log.h"
#include "server/server_access.h"
#include "support/patterns.h"
#include "support/story.h"

namespace mayfly {
namespace {

struct WithMetrics {
  std::shared_ptr<detail::MetricRegistry> registry =
      std::make_shared<detail::MetricRegistry>(detail::SchemaAccess::model(game::schema()), "a \"quoted\" version");
  detail::Metrics metrics{registry, ""};
};

class Metered : public WithMetrics, public Story {
 protected:
  Metered() { metrics.watch(server); }

  double value_of(const std::string& series) {
    const std::string text = registry->text();
    const std::string start = "\nmayfly_" + series + " ";
    const std::size_t found = text.find(start);
    return found == std::string::npos ? -1 : std::stod(text.substr(found + start.size(), 30));
  }
};

TEST_F(Metered, TicksSystemsAndClientsAreCounted) {
  struct Weather final : System {};
  server.scene().add_system<Weather>();
  server.scene().add_system<System>(SystemOptions{.name = "tides"});
  spawn(Health{});
  rig.tick(2);
  rig.link(bob).cut();
  rig.tick();
  EXPECT_EQ(value_of("tick_duration_seconds_count"), 5);
  EXPECT_EQ(value_of(R"(system_duration_seconds_count{system="Weather"})"), 5);
  EXPECT_EQ(value_of(R"(system_duration_seconds_count{system="tides"})"), 5);
  EXPECT_EQ(value_of(R"(clients{state="player"})"), 1);
  EXPECT_EQ(value_of(R"(clients{state="reconnecting"})"), 1);
  EXPECT_EQ(value_of("entities"), 1);
  EXPECT_EQ(value_of(R"(build_info{version="a \"quoted\" version"})"), 1);
}

TEST_F(Metered, ARoundTripIsTheLinesDelayAndTheWaitForATick) {
  for (Client* client : {&ann, &bob}) rig.link(*client).set_latency(60ms);
  rig.run_for(5s);
  EXPECT_EQ(value_of("round_trip_seconds_count"), 6);
  EXPECT_NEAR(value_of("round_trip_seconds_sum") / 6, 0.13, 0.011);
}

TEST_F(Metered, BytesAreThoseThatEachClientWasSent) {
  server.set_interest(rig.connection_of(bob), {{.components = component_ids<Health>()}});
  const EntityId id = spawn(Health{}, Bag{.label = std::string(1000, 'x')});
  EXPECT_NEAR(value_of(R"(component_sent_bytes_total{component="game.Bag"})"), 1020, 20);
  const std::string health = R"(component_sent_bytes_total{component="game.Health"})";
  const double before = value_of(health);
  const std::uint64_t received_before = ann.traffic().bytes_received + bob.traffic().bytes_received;
  for (int count = 0; count < 100; ++count) world.emit(in(server, id), Damaged{1});
  rig.tick(2);
  EXPECT_NEAR(value_of(health) - before, ann.traffic().bytes_received + bob.traffic().bytes_received - received_before,
              20);
}

TEST_F(Metered, OutcomesAndRefusalsAreCounted) {
  const EntityId id = spawn(Health{});
  const Subscription answering = answer_with_double<Heal>(server);
  ann.world().request<Heal>(id, {1});
  ann.world().request<Heal>(EntityId{99}, {1});
  rig.tick(3);
  EXPECT_EQ(value_of(R"(commands_total{command="game.Commands.Heal",status="Success"})"), 1);
  EXPECT_EQ(value_of(R"(commands_total{command="game.Commands.Heal",status="NotFound"})"), 1);

  server.validate<Health>([](const auto&) { return false; });
  give<Health>(id, ann);
  write<Health>(ann, id).current = 1;
  server.kick(rig.connection_of(bob), "bye");
  server.stop_admitting("back soon");
  Client& late = rig.add_client();
  Tape<Disconnected> ends(late);
  rig.tick(5);
  EXPECT_EQ(ends.seen.at(0).message, "back soon");
  EXPECT_EQ(value_of(R"(refused_writes_total{component="game.Health"})"), 1);
  EXPECT_EQ(value_of(R"(disconnections_total{reason="Kicked"})"), 1);
  EXPECT_EQ(value_of(R"(refused_connections_total{reason="ServerShutDown"})"), 1);
}

TEST_F(Metered, AClientResumesWhileNobodyIsAdmitted) {
  server.stop_admitting("back soon");
  rig.link(ann).cut();
  rig.run_for(3s);
  EXPECT_EQ(ann.state(), ClientState::Connected);
  EXPECT_EQ(value_of(R"(clients{state="player"})"), 2);
}

TEST(JsonLog, TextStaysInsideItsString) {
  Log log;
  const auto logger = log.logger();
  detail::log_as_json(*logger);
  logger->warn("{}", "a\"}\n{\xFF");
  EXPECT_THAT(
      log.text(),
      HasPattern(
          R"(^\{"time":"[-0-9]+T[0-9:.]+Z","level":"warning","logger":"[a-z]*","message":"a\\"\}\\n\{\\ufffd"\}\n$)"));
}

}  // namespace
}  // namespace mayfly
