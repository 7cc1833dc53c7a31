// What a server's capture says that a client had, against what that client really had.

#include <map>
#include <ranges>

#include "capture/client_playback.h"
#include "capture/random_session.h"
#include "capture/viewer.h"
#include "schema/row_codec.h"

namespace mayfly {
namespace {

/// The value and the interval of each row, by entity and component id.
using Rows = std::map<detail::RowKey, std::pair<std::string, int>>;

Rows rows_of(detail::Replica& replica) {
  Rows rows;
  for (const auto& [entity, slot] : replica.entities().items()) {
    rows[{entity, 0}] = {};
    for (const detail::RowRef row : replica.record(slot).rows) {
      const detail::ComponentType& type = replica.type(row);
      const auto interval = type.id == component_id<Position> ? replica.info(row).interval.to_wire() : 0;
      rows[{entity, type.id}] = {encode_row(type, replica.view(row)), interval};
    }
  }
  return rows;
}

struct Tally {
  int ticks = 0;
  int outdated = 0;
  int unconfirmed = 0;
  int substitutes = 0;
};

/// Compares one connection of a client's own capture with the server's, by playing and by seeking.
class ViewComparer {
 public:
  ViewComparer(const std::string& own_file, const capture::Index::Connection& connection, Tally& tally)
      : own_(own_file), connection_(connection), tally_(tally) {}

  void run() {
    const auto& connections = played_.index().connections();
    const auto servers = std::ranges::find(connections, connection_.client(), &capture::Index::Connection::client);
    if (servers == connections.end()) return;
    detail::ClientPlayback played(played_, &*servers);
    detail::ClientPlayback sought(sought_, &*servers);
    played.rewind();
    const std::unique_ptr<detail::RecordedClient> followed = played.state();
    for (const capture::Record* record = played.next(); record != nullptr; record = played.next()) {
      ASSERT_TRUE(followed->apply(*record, nullptr));
      const std::uint64_t tick = detail::tick_of(*record);
      if (!record->has_received() || !go_to(tick)) continue;
      SCOPED_TRACE("tick " + std::to_string(tick));
      const detail::RecordedView& view = played.server()->find(connection_.client())->view;
      ASSERT_NO_FATAL_FAILURE(compare(*followed, view));
      sought.seek_tick(tick);
      ASSERT_NO_FATAL_FAILURE(compare(*sought.state(), sought.server()->find(connection_.client())->view));
      ++tally_.ticks;
    }
  }

 private:
  /// False if the client's capture lacks the tick, or a later datagram had overtaken it.
  bool go_to(std::uint64_t tick) {
    if (tick < connection_.first_tick() || tick > connection_.last_tick()) return false;
    if (!std::exchange(has_sought_, true)) own_.seek_tick(connection_.first_tick() - 1, connection_.number());
    while (own_.next_up_to(tick) != nullptr) {
    }
    const auto* own = static_cast<detail::RecordedClient&>(own_.state()).connection();
    return own != nullptr && own_.moment().tick() <= tick && own->newest_datagram <= tick;
  }

  void compare(detail::RecordedClient& said, const detail::RecordedView& view) {
    Rows had = rows_of(own_.state().replica()->rows());
    Rows shown = rows_of(said.replica()->rows());
    for (const auto& [key, state] : view.states()) {
      const bool is_substitute = state.outdated && state.outdated->is_substitute;
      tally_.unconfirmed += state.is_unconfirmed ? 1 : 0;
      if (state.outdated) ++(is_substitute ? tally_.substitutes : tally_.outdated);
      ASSERT_TRUE(had.contains(key) && shown.contains(key));
      if (state.is_unconfirmed || is_substitute) had[key].first = shown[key].first;
    }
    ASSERT_EQ(shown, had);
  }

  detail::Playback own_;
  detail::Playback played_{"server.mayfly"};
  detail::Playback sought_{"server.mayfly"};
  const capture::Index::Connection& connection_;
  Tally& tally_;
  bool has_sought_ = false;
};

void compare_with_own_capture(const std::string& own_file, Tally& tally) {
  const detail::CaptureReader own(own_file);
  for (const capture::Index::Connection& connection : own.index().connections())
    ViewComparer(own_file, connection, tally).run();
}

class ClientsView : public ::testing::Test {
 protected:
  void start(ServerOptions options, int entity_count = 12) {
    options.authenticate = grant_what_is_asked;
    options.capture = {.file = starts_late ? "" : "server.mayfly", .keyframe_period = 100ms};
    options.logger = log.logger();
    rig.emplace(game::schema(), options);
    for (int count = 0; count < entity_count; ++count) rig->server().world().spawn(Health{}, Position{}, Bag{});
    ann = &rig->add_client({.join_payload = "ann", .capture = {.file = "ann.mayfly"}, .logger = log.logger()});
    while (!rig->connection_of(*ann)) play(1);
  }

  /// Changes most rows in each tick, and notes Ann's world.
  void play(int tick_count) {
    World& world = rig->server().world();
    for (; tick_count > 0; --tick_count) {
      const auto tick = static_cast<int>(rig->server().server_tick()) + 1;
      for (auto [entity, health, position] : world.query<Write<Health>, Write<Position>>()) {
        const auto id = static_cast<int>(world.id_of(entity).value);
        if ((tick + id) % 40 < 30) health.current = tick;
        position.x += (tick + id) % 17 == 0 ? 9 : 0.1;
        if (tick % 5 == 0)
          world.write<Bag>(entity).label = std::string(label_length, static_cast<char>('a' + tick % 26));
      }
      rig->tick();
      if (ann->server_tick() != 0) checksums[ann->server_tick()] = ann->world().checksum();
    }
  }

  Tally finish() {
    EXPECT_TRUE(rig->server().capture().stop());
    EXPECT_TRUE(ann->capture().stop());
    Tally tally;
    compare_with_own_capture("ann.mayfly", tally);
    return tally;
  }

  /// The systems of a replay see Ann's world, whether it plays or seeks.
  void expect_exact_replay() {
    Viewer viewer("server.mayfly", "ann");
    std::size_t compared = 0;
    while (viewer.client.server_tick() < checksums.rbegin()->first) {
      viewer.step(1);
      const auto live = checksums.find(viewer.client.server_tick());
      if (live == checksums.end()) continue;
      ASSERT_EQ(viewer.world().checksum(), live->second) << "tick " << live->first;
      ++compared;
    }
    EXPECT_EQ(compared, checksums.size());
    for (const auto& [tick, checksum] : std::views::reverse(checksums)) {
      viewer.seek(tick);
      ASSERT_EQ(viewer.world().checksum(), checksum) << "tick " << tick;
    }
    EXPECT_EQ(viewer.log.text(), "");
  }

  struct PrintedState {
    std::string text;
    std::vector<std::string> warnings;
  };

  static PrintedState state(const std::string& file, std::uint64_t tick) {
    Transcript said;
    tool::print_state({file, "ann", tick, tick}, said);
    return {said.text(), said.warnings};
  }

  test::ScratchFolder folder;
  Log log;
  bool starts_late = false;
  std::size_t label_length = 3;
  std::optional<Rig> rig;
  Client* ann = nullptr;
  /// Of Ann's world, by the last tick that she had.
  std::map<std::uint64_t, std::uint64_t> checksums;
};

TEST_F(ClientsView, UnderARateCap) {
  start({});
  rig->server().set_interest(rig->connection_of(*ann), {{.max_rate = 0.5}});
  play(130);
  rig->server().set_interest(rig->connection_of(*ann), {{.max_rate = 7}});
  play(30);
  EXPECT_GT(finish().outdated, 4000);
  expect_exact_replay();
  EXPECT_EQ(state("server.mayfly", 90).text, state("ann.mayfly", 90).text);
  EXPECT_THAT(state("server.mayfly", 90).warnings, IsEmpty());

  Transcript said;
  tool::cut({.file = "server.mayfly", .from = 80, .to = 95}, "part.mayfly", said);
  EXPECT_EQ(state("part.mayfly", 90).text, state("ann.mayfly", 90).text);
  EXPECT_THAT(state("part.mayfly", 90).warnings, IsEmpty());
}

TEST_F(ClientsView, UnderABudget) {
  start({});
  rig->server().set_budget(rig->connection_of(*ann), 25);
  play(60);
  rig->server().set_budget(rig->connection_of(*ann), 0);
  play(60);
  EXPECT_GT(finish().outdated, 1000);
  expect_exact_replay();
}

TEST_F(ClientsView, OfASlowClient) {
  label_length = 10'000;
  start({});
  play(5);
  rig->link(*ann).hold(Direction::ToClient);
  play(40);
  rig->link(*ann).release();
  play(10);
  EXPECT_GT(finish().outdated, 500);
  expect_exact_replay();
}

TEST_F(ClientsView, DuringAPacedJoin) {
  start({.catch_up_rate = 1}, 120);
  EXPECT_LT(ann->world().query<Health>().count(), 120U);
  play(25);
  EXPECT_TRUE(ann->synchronized());
  EXPECT_GT(finish().ticks, 20);
  expect_exact_replay();
}

TEST_F(ClientsView, OverDatagramsThatAllArrive) {
  start({.url = "quic://127.0.0.1:0"});
  play(40);
  rig->server().set_interest(rig->connection_of(*ann), {{.max_rate = 10}});
  play(40);
  EXPECT_GT(finish().unconfirmed, 1000);
  expect_exact_replay();
}

TEST_F(ClientsView, EveryRowThatALostDatagramCouldHaveChangedIsMarked) {
  start({.url = "quic://127.0.0.1:0"});
  Dice dice(1);
  rig->link(*ann).set_datagram_fate([&dice] { return std::vector<Duration>(dice.below(2)); });
  play(90);
  const Tally tally = finish();
  EXPECT_GT(tally.ticks, 80);
  EXPECT_THAT(tally.unconfirmed, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(2 * tally.ticks * 12 * 3 * 9 / 10)));
  int differing = 0;
  for (std::uint64_t tick = 20; tick < 60; ++tick) {
    differing += state("server.mayfly", tick).text != state("ann.mayfly", tick).text ? 1 : 0;
    EXPECT_THAT(state("server.mayfly", tick).warnings, ElementsAre(HasSubstr("of its components in datagrams")));
  }
  EXPECT_GT(differing, 0);
}

TEST_F(ClientsView, AValueFromBeforeTheCaptureIsSaidToBeUnknown) {
  starts_late = true;
  start({});
  rig->server().set_interest(rig->connection_of(*ann), {{.max_rate = 1}});
  play(20);
  ASSERT_TRUE(rig->server().capture().start("server.mayfly"));
  play(100);
  EXPECT_GT(finish().substitutes, 0);
  EXPECT_THAT(state("server.mayfly", 40).warnings, ElementsAre(HasSubstr("before server.mayfly began")));
  EXPECT_THAT(Viewer("server.mayfly", "ann").log.text(), HasSubstr("before server.mayfly began"));
  EXPECT_THAT(state("server.mayfly", 90).warnings, IsEmpty());
  EXPECT_EQ(state("server.mayfly", 90).text, state("ann.mayfly", 90).text);
}

TEST_F(ClientsView, AFileOfFormat1SaysThatItLacksIt) {
  const std::string file = MAYFLY_TEST_DATA "/captures/version-1/server.mayfly";
  Transcript said;
  tool::print_state({file, "", 100, 100}, said);
  EXPECT_THAT(said.warnings, IsEmpty());
  tool::print_state({file, "even", 150, 150}, said);
  tool::print_lines({file, "even"}, {}, said);
  const auto says_so = HasSubstr("has format 1, which did not record the values that each client was sent");
  EXPECT_THAT(said.warnings, ElementsAre(says_so, says_so));
  EXPECT_THAT(Viewer(file, "even").log.text(), says_so);
}

TEST(ClientsViewProperties, EachClientHadWhatTheServersCaptureSays) {
  Tally tally;
  for_each_seed(9, [&tally](std::uint32_t seed) {
    const RandomSession session(seed, seed % 4 == 3 ? 90 : 0, seed % 5 == 0 ? 2 : 1);
    for (const char* name : RandomSession::names) {
      SCOPED_TRACE(name);
      compare_with_own_capture(RandomSession::file_of(name), tally);
    }
  });
  EXPECT_GT(tally.ticks, 100);
}

}  // namespace
}  // namespace mayfly
