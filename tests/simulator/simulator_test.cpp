// A random game on a random network, with the real server and clients on virtual time. Each frame of each peer is
// checked; then the network is healed, and all must agree.

#include <mayfly/store.h>
#include <spdlog/logger.h>
#include <list>

#include "simulator/play.h"
#include "support/keys.h"

namespace mayfly::simulator {
namespace {

using std::chrono::milliseconds;

/// How often each thing has happened, over all seeds. A simulator that never got there would prove nothing.
using Coverage = std::map<std::string, int>;

class Simulation {
 public:
  Simulation(std::uint32_t seed, const Keys& keys, Coverage& coverage)
      : dice_(seed), keys_(keys), coverage_(coverage), rig_(game::schema(), server_options()) {
    if (history_.validates) {
      rig_.server().validate<Health>([](const auto& attempt) { return !is_forbidden(attempt.after.current); });
    }
    if (style_.has_rules) economy_.emplace(dice_, rig_.server().world(), coverage_);
    if (style_.has_rules && dice_.one_in(2)) open_store_in_memory(rig_.server());
    add_seat();
  }

  void run() {
    run_for(6s);
    is_healed_ = true;
    for (Seat& seat : seats_) {
      rig_.link(seat.client).release();
      rig_.link(seat.client).set_latency({});
      rig_.link(seat.client).block_udp(false);
    }
    // Under the smallest budget, one large value takes minutes.
    for (const auto& [connection, details] : rig_.server().world().query<Connection>()) {
      if (style_.floods) rig_.server().set_budget(connection, 0);
    }
    // A slow reader may have megabytes to get through.
    for (int seconds = 0; seconds < 120 && (seconds < 2 || !is_quiet()); ++seconds) run_for(1s);
    run_for(2s);
    for (Seat& seat : seats_) {
      if (::testing::Test::HasFailure()) return;
      SCOPED_TRACE(seat.name + ", at the end");
      seat.checker.check_convergence(rig_.server().server_tick());
      EXPECT_THAT(rig_.differences(seat.client), IsEmpty());
      coverage_["a value ahead of the stream"] += seat.checker.overtakings;
    }
  }

  [[nodiscard]] std::string story() const { return log_.text(); }

 private:
  struct Seat {
    std::string name;
    Client& client;
    RuleChecker checker;
    Duration period;
    TimePoint due{};
    bool was_reconnecting = false;
    /// For as long as the goodbye may be on its way.
    bool was_kicked = false;
  };

  LinkConditions link_conditions() {
    if (!dice_.one_in(3)) return {};
    return {.delay = milliseconds{dice_.below(35)},
            .jitter = milliseconds{dice_.below(35)},
            .bytes_per_second = style_.floods ? 0U : 20'000U * dice_.below(3),
            .seed = dice_.bits()};
  }

  ServerOptions server_options() {
    ServerOptions options{.authenticate = grant_what_is_asked,
                          .timeout = 1s,
                          .resume_grace = loses_sessions_ ? 600ms : Duration(1h),
                          .handover_timeout = 500ms,
                          .interest_cell_size = 3.0 + dice_.below(30),
                          .logger = log_.logger(),
                          .link_conditions = link_conditions()};
    options.limits.max_resume_bytes = loses_sessions_ && dice_.one_in(2) ? 1000 : std::size_t{64} << 20U;
    options.logger->set_pattern("%v");
    if (dice_.one_in(16)) options = keys_.with_tls(options);
    history_.has_lane = dice_.one_in(2);
    if (history_.has_lane) options.url = "quic://127.0.0.1:0," + options.url;
    return options;
  }

  void add_seat() {
    const std::string name = "player-" + std::to_string(seats_.size() + 1);
    Client& client = rig_.add_client({.join_payload = name,
                                      .trust = {.fingerprint = keys_.fingerprint},
                                      .timeout = 1s,
                                      .reconnect_for = loses_sessions_ ? 2s : Duration(1h),
                                      .max_unread_bytes = dice_.one_in(2) ? 1000U : 1'000'000U,
                                      .link_conditions = link_conditions()});
    seats_.push_back({name, client, {history_, client, name}, milliseconds{10 + dice_.below(90)}});
    rig_.link(client).set_datagram_fate([this, loss = 2 + dice_.below(10)] {
      std::vector<Duration> copies(dice_.one_in(loss) ? 0 : dice_.one_in(5) ? 2 : 1);
      for (Duration& latency : copies) latency = milliseconds{dice_.below(dice_.one_in(10) ? 1500 : 60)};
      ++coverage_[std::to_string(copies.size()) + " copies of a datagram"];
      return copies;
    });
  }

  bool is_quiet() {
    return std::ranges::all_of(seats_, [this](Seat& seat) {
      return seat.client.state() == ClientState::Connected && seat.checker.awaits_nothing() &&
             rig_.differences(seat.client).empty();
    });
  }

  void run_for(Duration duration) {
    for (const TimePoint end = rig_.now() + duration; rig_.now() < end && !::testing::Test::HasFailure();) {
      Seat& seat = *std::ranges::min_element(seats_, {}, &Seat::due);
      rig_.advance(std::min(seat.due, server_due_) - rig_.now());
      seat.due < server_due_ ? step(seat) : step_server();
    }
  }

  void step_server() {
    Server& server = rig_.server();
    server_due_ = rig_.now() + server_period_;
    Rig::frame(server, [&](World& world) {
      history_.begin_tick(world, server.server_tick());
      if (economy_) economy_->follow_connections();
      Play play(dice_, history_, world, nullptr);
      play.answer(economy_ ? &*economy_ : nullptr);
      if (is_healed_ || dice_.one_in(3)) play.release();
      if (is_healed_) return;
      play.act();
      director_.act();
    });
    history_.end_tick(server.world(), server.server_tick());
    if (is_healed_) return;
    if (seats_.size() < 4 && dice_.one_in(15)) add_seat();
    for (Seat& seat : seats_) disturb(seat);
  }

  void step(Seat& seat) {
    SCOPED_TRACE(seat.name);
    seat.due = rig_.now() + seat.period;
    Rig::frame(seat.client, [&](World& world) {
      seat.checker.check_frame();
      check_connection(seat, world);
      if (seat.checker.session() == nullptr || ::testing::Test::HasFailure()) return;
      Play play(dice_, history_, world, &seat.checker);
      play.answer();
      if (is_healed_ || dice_.one_in(3)) play.release();
      if (is_healed_) return;
      play.act();
      if (dice_.one_in(600)) seat.client.disconnect();
    });
    if (seat.client.state() == ClientState::Disconnected && seat.checker.session() == nullptr)
      ASSERT_TRUE(seat.client.connect());
  }

  void check_connection(Seat& seat, const World& world) {
    const bool is_reconnecting = seat.client.state() == ClientState::Reconnecting;
    if (std::exchange(seat.was_reconnecting, is_reconnecting) && seat.client.state() == ClientState::Connected)
      ++coverage_["resume"];
    const auto* end = world.find<Disconnected>(world.connection());
    if (end == nullptr) return;
    ++coverage_[std::string(to_string(end->reason))];
    using enum DisconnectReason;
    const bool is_outage = end->reason == LinkLost || end->reason == TimedOut || end->reason == ConnectFailed ||
                           end->reason == SessionLost;
    const bool is_explained = end->reason == ClientLeft || (end->reason == Kicked && seat.was_kicked) ||
                              (is_outage && (loses_sessions_ || !seat.checker.was_in_session()));
    ASSERT_TRUE(is_explained) << "rules 26, 29: " << to_string(end->reason) << ": " << end->message;
  }

  void disturb(Seat& seat) {
    testing::Link link = rig_.link(seat.client);
    if (dice_.one_in(60)) link.cut();
    if (dice_.one_in(150)) link.vanish();
    if (dice_.one_in(50)) link.hold(static_cast<testing::Direction>(1 + dice_.below(3)));
    if (dice_.one_in(15)) link.release();
    if (dice_.one_in(50)) link.set_latency(milliseconds{dice_.below(80)});
    if (dice_.one_in(40)) link.block_udp(dice_.one_in(4));
    if (dice_.one_in(100)) seat.due = rig_.now() + milliseconds{dice_.below(2000)};
    if (const Entity connection = rig_.connection_of(seat.client); connection && dice_.one_in(600)) {
      rig_.server().kick(connection, "go away");
      seat.was_kicked = true;
    }
  }

  Dice dice_;
  const Keys& keys_;
  Coverage& coverage_;
  bool loses_sessions_ = dice_.one_in(3);
  Director::Style style_{.has_rules = !dice_.one_in(3), .defers = dice_.one_in(4), .floods = dice_.one_in(8)};
  Duration server_period_ = milliseconds{20 + dice_.below(40)};
  Log log_;
  History history_{dice_.one_in(3)};
  Rig rig_;
  Director director_{dice_, history_, rig_.server(), style_};
  std::optional<Economy> economy_;
  std::list<Seat> seats_;
  TimePoint server_due_{};
  bool is_healed_ = false;
};

TEST(Simulator, TheContractHoldsInEveryFrameAndAllConverge) {
  const Keys keys;
  Coverage coverage;
  const std::vector<std::uint32_t> all = seeds(200);
  for (const std::uint32_t seed : all) {
    Simulation simulation(seed, keys, coverage);
    EXPECT_NO_THROW(simulation.run());
    EXPECT_EQ(simulation.story().find("kept past its frame"), std::string::npos);
    ASSERT_FALSE(HasFailure()) << simulation.story() << "To repeat it: MAYFLY_SEED=" << seed
                               << " build/tests/bin/simulator";
  }
  for (const auto& [what, count] : coverage) std::cout << what << ": " << count << '\n';
  if (all.size() < 100) return;
  for (const char* what :
       {"resume", "SessionLost", "Kicked", "ClientLeft", "a value ahead of the stream", "0 copies of a datagram",
        "2 copies of a datagram", "a returning character", "a group that threw", "a trade at logout"})
    EXPECT_GT(coverage[what], 0) << what;
}

TEST(Simulator, ASeedRepeatsItself) {
  const Keys keys;
  const auto story_of = [&keys](std::uint32_t seed) {
    Coverage coverage;
    Simulation simulation(seed, keys, coverage);
    simulation.run();
    return std::pair(simulation.story(), coverage);
  };
  for (const std::uint32_t seed : {1, 2, 3, 4, 5}) EXPECT_EQ(story_of(seed), story_of(seed));
  EXPECT_NE(story_of(1), story_of(2));
}

}  // namespace
}  // namespace mayfly::simulator
