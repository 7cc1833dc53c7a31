#include "sample.h"

#include <numeric>
#include <vector>

#include "mayfly/inputs.h"
#include "mayfly/prediction.h"
#include "mayfly/testing.h"
#include "sample.mayfly.h"

namespace mayfly::test {
namespace {

using namespace std::chrono_literals;
using sample::Gauge;
using sample::Say;
using sample::Steer;

void step_pilot(const InputStep& step, const Steer& input, Position& position) {
  if (input.runs) position.x += 2 * step.dt().count();
}

class SampleGame final : public System {
 public:
  explicit SampleGame(Server& server) : server_(server) {
    World& world = server.world();
    gauge_ = world.spawn(Metadata{"Gauge", "fuel   gauge"}, Position{}, Gauge{.scores = {{"Zoë", 1234567}}});
    target_ = world.spawn(Metadata{"Target", "Straße"}, Position{6, 0, -4}, Gauge{.armour = 40, .keeper = {3}});
    lift_ = world.spawn(Metadata{"Lift", ""}, Position{-5, 0, 3});
    const Entity lamp = world.spawn(Metadata{"Lamp", ""});
    const Entity crate = world.spawn(Metadata{"Crate", ""}, Position{}, Parent{.entity = {3}, .offset = {2, 1, 0}});
    world.add(lamp, Parent{.entity = world.id_of(crate)});
  }

  void update(World& world, const Frame& /*frame*/) override {
    const std::uint64_t tick = server_.server_tick();
    auto& gauge = world.write<Gauge>(gauge_);
    gauge.level = static_cast<float>(tick) / 10;
    gauge.serial = (std::uint64_t{1} << 63U) + tick;
    gauge.mood = tick >= 70 && tick < 80 ? sample::Mood::FURIOUS : sample::Mood::CALM;
    gauge.is_lit = tick >= 280;
    world.write<Position>(gauge_).x = static_cast<double>(tick) / 50;
    world.write<Position>(lift_).y += 0.02;
    if (tick == 160) world.emit(gauge_, sample::Rang{"low"}, {.audience = {"identity:two  spaces"}});
    if (tick == 200) {
      world.write<Gauge>(target_).armour = 0;
      world.destroy(target_);
    }
    for (auto [entity, position, pilot] : world.query<Write<Position>, sample::Pilot>())
      position.z += tick % 60 == 0 && tick >= 120 && tick <= 240 ? 1 : 0;
    answer(world, tick);
  }

 private:
  /// Repeats a short speech at once, and refuses a long one later.
  void answer(World& world, std::uint64_t tick) {
    for (const auto& [connection, requests] : world.query<CommandRequests<Say>>()) {
      for (const auto& request : requests)
        request.payload.marks.empty() ? request.respond({"you said " + request.payload.text})
                                      : long_.push_back(request);
    }
    if (tick != Sample::failed_tick) return;
    for (const auto& request : long_) request.fail("too long: " + std::string(300, 'x') + " END OF MESSAGE");
  }

  Server& server_;
  Entity gauge_;
  Entity target_;
  Entity lift_;
  std::vector<CommandRequest<Say>> long_;
};

sample::Speech long_speech() {
  sample::Speech speech;
  for (int count = 0; count < 40; ++count) speech.text += "and so on ";
  speech.text += "END OF SPEECH";
  speech.marks.resize(12);
  std::iota(speech.marks.begin(), speech.marks.end(), 7001);
  return speech;
}

}  // namespace

Sample::Sample(const std::string& file, const std::string& own_file) {
  const auto by_payload = [](const JoinRequest& request) { return Identity{request.payload}; };
  testing::Rig rig(sample::schema(), {.authenticate = by_payload, .capture = {.file = file, .keyframe_period = 200ms}});
  Server& server = rig.server();
  server.scene().add_system<SampleGame>(server);
  server.scene().add_system<InputSystem<Steer, Position>>(server, step_pilot);
  rig.tick(20);

  Client& aurora = rig.join({.join_payload = "Аврора", .capture = {.file = own_file}});
  Client& other = rig.join({.join_payload = "two  spaces"});
  rig.link(aurora).set_latency(40ms);
  const auto& prediction = aurora.scene().add_system<PredictionSystem<Steer, Position>>(
      aurora, [](World& /*world*/, Entity /*entity*/) { return Steer{.runs = true}; }, step_pilot);
  const Entity pilot = server.world().spawn(sample::Pilot{"Аврора"}, Position{-4, 0, -3});
  server.world().assign_authority<sample::Pilot>(pilot, rig.connection_of(aurora));
  server.set_interest(rig.connection_of(aurora), {{.max_rate = 0.5}});

  while (server.server_tick() < 300) {
    const std::uint64_t tick = server.server_tick();
    if (tick == 60) aurora.world().request<Say>({"hello"});
    if (tick == 99) other.world().request<Say>(long_speech());
    if (tick == 150) rig.link(other).set_latency(100ms);
    if (tick == 250) server.capture().mark("half past");
    if (tick == 290) other.world().request<Say>(long_speech());
    rig.tick();
    if (const auto* gauge = aurora.world().find<Gauge>(aurora.world().entity_with({1})))
      levels[aurora.server_tick()] = gauge->level;
  }
  corrections = prediction.corrections();
  server.capture().stop().value();
  if (!own_file.empty()) aurora.capture().stop().value();
}

}  // namespace mayfly::test
