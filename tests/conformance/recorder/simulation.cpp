// Records one client of a random game: the simulator's server, another player, and a link that stalls and breaks.

#include "conformance/recorder/story.h"
#include "simulator/play.h"

namespace mayfly::conformance {
namespace {

using std::chrono::milliseconds;

class RecordedSimulation {
 public:
  explicit RecordedSimulation(std::uint32_t seed) : dice_(seed), recorder_(rig_, "seed-" + std::to_string(seed)) {
    rig_.server().validate<Health>([](const auto& attempt) { return attempt.after.current % 7 != 3; });
    rig_.server().validate<Bag>([](const auto& attempt) { return attempt.after.lock != 3; });
    recorder_.run({create_line(1000), "connect " + to_word("ann")});
  }

  void run() {
    for (const TimePoint end = rig_.now() + 6s; rig_.now() < end;) {
      rig_.advance(std::min(server_due_, client_due_) - rig_.now());
      if (server_due_ <= client_due_) step_server();
      recorder_.catch_up();
      if (client_due_ <= rig_.now()) step_client();
    }
  }

 private:
  ServerOptions server_options() {
    return {.authenticate = grant_what_is_asked,
            .resume_grace = dice_.one_in(3) ? 250ms : Duration(1h),
            .handover_timeout = 300ms,
            .logger = Log::silent()};
  }

  void step_server() {
    server_due_ = rig_.now() + server_period_;
    Rig::frame(rig_.server(), [this](World& world) {
      for (const auto& [connection, joined] : world.query<Connected>())
        history_.sessions.push_back({joined.identity.name, {nullptr, connection}});
      director_.act();
      for (const auto& [entity, metadata] : world.query<Metadata>()) change_entity(world, entity);
      for (const auto& [entity, requests] : world.query<CommandRequests<Ping>>()) {
        for (const auto& request : requests) dice_.one_in(4) ? request.fail("no") : request.respond({dice_.below(9)});
      }
      for (const auto& [entity, requests] : world.query<CommandRequests<Heal>>()) {
        for (const auto& request : requests) request.respond({dice_.below(9)});
      }
    });
    Rig::frame(bob_);
  }

  void change_entity(World& world, Entity entity) {
    if (dice_.one_in(20)) world.request<Heal>(entity, {++last_amount_}, {.timeout = 3s});
    if (world.has_authority<Health>(entity) && dice_.one_in(4)) world.write<Health>(entity) = random_health();
    while (world.has_authority<Health>(entity) && dice_.one_in(8)) world.emit(entity, Damaged{++last_amount_});
    if (dice_.one_in(6)) world.add(entity, random_exact());
    if (dice_.one_in(30)) world.remove<game::Exact>(entity);
    if (history_.sessions.empty() || !dice_.one_in(25)) return;
    const Entity holder = dice_.one_in(3) ? world.connection() : history_.sessions.back().viewer.connection;
    if (!world.alive(holder)) return;
    world.assign_authority<Health, Position>(entity, holder);
    if (world.has<Bag>(entity)) world.assign_authority<Bag>(entity, holder);
  }

  Health random_health() { return {dice_.below(20), dice_.below(2), static_cast<float>(dice_.below(300)) / 256}; }

  game::Exact random_exact() {
    const auto large = static_cast<std::int64_t>(dice_.bits());
    return {static_cast<float>(dice_.below(5)) / 3, static_cast<double>(large) / 7, large >> dice_.below(64)};
  }

  void step_client() {
    client_due_ = rig_.now() + (dice_.one_in(60) ? milliseconds{dice_.below(700)} : client_period_);
    recorder_.run({"begin"});
    Client& client = recorder_.adapter().client();
    for (const auto& [entity, requests] : client.world().query<CommandRequests<Heal>>()) {
      for (const auto& request : requests) unanswered_.push_back(request.payload.value);
    }
    if (client.state() >= ClientState::Connected) play(client.world());
    recorder_.run({"end"});
    if (client.state() == ClientState::Disconnected) recorder_.run({"connect " + to_word("ann")});
    disturb(client);
  }

  void play(World& world) {
    if (!unanswered_.empty() && dice_.one_in(2)) {
      recorder_.run({respond_line(unanswered_.back(), dice_.below(9))});
      unanswered_.pop_back();
    }
    if (dice_.one_in(10)) recorder_.run({ping_line(++last_amount_, 3000)});
    for (const auto& [entity, health] : world.query<Health>()) {
      if (dice_.one_in(100)) recorder_.run({heal_line(world.id_of(entity).value, ++last_amount_, 3000)});
      Calls calls = random_writes(world, entity);
      if (!calls.empty() && dice_.one_in(5)) {
        calls.insert(calls.begin(), "group");
        calls.emplace_back(dice_.one_in(3) ? "abort" : "commit");
      }
      recorder_.run(calls);
      if (world.authority<Health>(entity) == Authority::LossImminent && dice_.one_in(2))
        recorder_.run({(dice_.one_in(2) ? "delay " : "release ") + recorder_.adapter().label(entity) + " game.Health"});
    }
    if (dice_.one_in(400)) recorder_.run({"disconnect"});
  }

  Calls random_writes(World& world, Entity entity) {
    const std::string& label = recorder_.adapter().label(entity);
    Calls calls;
    if (world.has_authority<Health>(entity) && dice_.one_in(3))
      calls.push_back(write_line(label, "game.Health", random_health()));
    if (world.has_authority<Health>(entity) && dice_.one_in(5))
      calls.push_back(damage_line(label, ++last_amount_, dice_.one_in(2) ? "echo all" : "no-echo only:a"));
    if (world.has_authority<Position>(entity) && dice_.one_in(2)) {
      Position at = world.get<Position>(entity);
      at.x += (dice_.below(41) - 20) / 1024.0;
      calls.push_back(write_line(label, "mayfly.Position", at));
    }
    if (world.has_authority<Bag>(entity) && dice_.one_in(4)) {
      Bag bag = world.get<Bag>(entity);
      const std::string key(1, static_cast<char>('a' + dice_.below(4)));
      dice_.one_in(2) ? void(bag.items[key] = dice_.below(3)) : void(bag.items.erase(key));
      if (dice_.one_in(3)) bag.lock = dice_.below(4);
      calls.push_back(write_line(label, "game.Bag", bag));
    }
    return calls;
  }

  // No stall is close to the timeout, and no outage closely follows another, since clients may differ there.
  void disturb(const Client& client) {
    if (rig_.now() >= stalled_until_) recorder_.holds_input = recorder_.holds_output = false;
    if (client.state() != ClientState::Connected) calm_until_ = rig_.now() + 400ms;
    if (rig_.now() < calm_until_ || !dice_.one_in(12)) return;
    stalled_until_ = rig_.now() + milliseconds{dice_.below(300)};
    calm_until_ = stalled_until_ + 400ms;
    client_due_ = rig_.now() + client_period_;
    (dice_.one_in(2) ? recorder_.holds_input : recorder_.holds_output) = true;
    if (dice_.one_in(2)) recorder_.cut();
    if (const Entity connection = history_.sessions.back().viewer.connection;
        dice_.one_in(20) && rig_.server().world().alive(connection))
      rig_.server().kick(connection, "go away");
  }

  Dice dice_;
  Rig rig_{suite::schema(), server_options()};
  Client& bob_ = rig_.join({.join_payload = "bob"});
  Recorder recorder_;
  simulator::History history_{/*validates=*/false};
  simulator::Director director_{
      dice_, history_, rig_.server(), {.has_rules = !dice_.one_in(3), .defers = dice_.one_in(3), .floods = false}};
  Duration server_period_ = milliseconds{20 + dice_.below(40)};
  Duration client_period_ = milliseconds{10 + dice_.below(90)};
  TimePoint server_due_ = rig_.now();
  TimePoint client_due_ = rig_.now();
  TimePoint stalled_until_{};
  TimePoint calm_until_{};
  int last_amount_ = 0;
  std::vector<int> unanswered_;
};

TEST(Simulation, Record) {
  for (const std::uint32_t seed : seeds(20)) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(RecordedSimulation(seed).run());
  }
}

}  // namespace
}  // namespace mayfly::conformance
