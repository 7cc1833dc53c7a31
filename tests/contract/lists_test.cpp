// Changes inside lists and nested messages, and the precision of floats there.

#include <numeric>

#include "lists_game.mayfly.h"
#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {
namespace {

using lists::Chest;
using lists::Route;
using lists::Stats;
using Kind = ListEdit::Kind;

class Lists : public ::testing::Test {
 protected:
  explicit Lists(const std::string& url = "tcp://127.0.0.1:0")
      : rig(lists::schema(), {.url = url, .logger = log.logger()}) {
    rig.tick(2);
  }

  static Chest full_chest() {
    Chest chest{.numbers = std::vector<int>(10'000), .tiles = std::string(4'000, 't')};
    std::iota(chest.numbers.begin(), chest.numbers.end(), 0);
    for (int index = 0; index < 200; ++index)
      chest.items.push_back({"item " + std::to_string(index), {index, 5, {1, 2, 3}}, {{"worn", index}}});
    chest.favourite = {std::string(500, 'f'), {1, 2, std::vector<int>(500, 7)}};
    return chest;
  }

  Entity own(Client& client) const { return client.world().entity_with(id); }

  /// The bytes that Bob receives for one change by the server.
  std::uint64_t bytes_for(const std::function<void(Chest&)>& change) {
    const std::uint64_t before = bob.traffic().bytes_received;
    change(world.write<Chest>(entity));
    rig.tick();
    EXPECT_THAT(rig.differences(bob), IsEmpty());
    return bob.traffic().bytes_received - before;
  }

  template <class... Path>
  std::vector<ListEdit> last_edits(Path... path) const {
    const std::span<const ListEdit> edits = list_edits(updates.seen.back(), path...);
    return {edits.begin(), edits.end()};
  }

  template <class T>
  void give_to_ann() {
    world.assign_authority<T>(entity, rig.connection_of(ann));
    ASSERT_TRUE(rig.run_until([&] { return ann.world().has_authority<T>(own(ann)); }));
  }

  Log log;
  Rig rig;
  World& world = rig.server().world();
  Entity entity = world.spawn(full_chest(), Route{});
  EntityId id = world.id_of(entity);
  Client& ann = rig.join({.join_payload = "ann"});
  Client& bob = rig.join({.join_payload = "bob"});
  Tape<ReceivedUpdates<Chest>> updates{bob};
};

TEST_F(Lists, OneChangeInALongListTakesAFewBytesAndSaysWhere) {
  EXPECT_LT(bytes_for([](Chest& chest) { chest.numbers[5'000] = -1; }), 60U);
  EXPECT_THAT(last_edits(&Chest::numbers), ElementsAre(ListEdit{Kind::Set, 5'000, 1}));
  EXPECT_EQ(updates.seen.back().numbers->size(), 10'000U);
  EXPECT_THAT(last_edits(&Chest::items), IsEmpty());

  EXPECT_LT(bytes_for([](Chest& chest) { chest.numbers.insert(chest.numbers.begin() + 10, {7, 7}); }), 60U);
  EXPECT_THAT(last_edits(&Chest::numbers), ElementsAre(ListEdit{Kind::Insert, 10, 2}));

  EXPECT_LT(bytes_for([](Chest& chest) {
              chest.numbers.erase(chest.numbers.begin());
              chest.numbers.push_back(1);
            }),
            60U);
  EXPECT_THAT(last_edits(&Chest::numbers), ElementsAre(ListEdit{Kind::Erase, 0, 1}, ListEdit{Kind::Insert, 10'001, 1}));
}

TEST_F(Lists, HundredsOfScatteredChangesTakeAFewBytesEach) {
  EXPECT_LT(bytes_for([](Chest& chest) {
              for (int index = 0; index < 600; ++index) chest.numbers[index * 16 + 5] += 20'000;
              chest.numbers.insert(chest.numbers.begin(), 77);
            }),
            600U * 7);
  EXPECT_EQ(last_edits(&Chest::numbers).size(), 601U);
  EXPECT_LT(bytes_for([](Chest& chest) { std::erase_if(chest.numbers, [](int number) { return number % 10 == 3; }); }),
            1'000U * 4);
}

TEST_F(Lists, ThousandsOfScatteredChangesStillArriveRight) {
  bytes_for([](Chest& chest) { std::erase_if(chest.numbers, [](int number) { return number % 2 == 0; }); });
  EXPECT_EQ(bob.world().get<Chest>(own(bob)), world.get<Chest>(entity));
  bytes_for([](Chest& chest) { std::ranges::reverse(chest.numbers); });
  EXPECT_EQ(bob.world().get<Chest>(own(bob)), world.get<Chest>(entity));
}

TEST_F(Lists, AChangeDeepInsideAnItemOrAMessageTakesAFewBytes) {
  EXPECT_LT(bytes_for([](Chest& chest) { chest.items[137].stats.runes.push_back(1'000); }), 60U);
  EXPECT_THAT(last_edits(&Chest::items), ElementsAre(ListEdit{Kind::Set, 137, 1}));
  EXPECT_LT(bytes_for([](Chest& chest) { chest.items[3].tags["new"] = chest.items[190].stats.armor = 9; }), 80U);
  EXPECT_LT(bytes_for([](Chest& chest) { chest.favourite->stats.runes[250] = 1'000; }), 60U);
  EXPECT_LT(bytes_for([](Chest& chest) { chest.tiles[5] = chest.tiles[3'900] = 'x'; }), 60U);
}

TEST_F(Lists, AnUpdateSaysWhichFieldsOfANestedMessageChanged) {
  bytes_for([](Chest& chest) { chest.stats.speed = 3; });
  EXPECT_TRUE(has_changed(updates.seen.back(), &Chest::stats, &Stats::speed));
  EXPECT_FALSE(has_changed(updates.seen.back(), &Chest::stats, &Stats::armor));

  bytes_for([](Chest& chest) { chest.stats = {1, 3, {4}}; });
  EXPECT_TRUE(has_changed(updates.seen.back(), &Chest::stats, &Stats::armor));
  EXPECT_FALSE(has_changed(updates.seen.back(), &Chest::stats, &Stats::speed));
  EXPECT_TRUE(has_changed(updates.seen.back(), &Chest::stats, &Stats::runes));
  EXPECT_THAT(last_edits(&Chest::stats, &Stats::runes), ElementsAre(ListEdit{Kind::Insert, 0, 1}));
  EXPECT_EQ(updates.seen.back(), (Update<Chest>{.server_tick = bob.server_tick(), .stats = Stats{1, 3, {4}}}));
}

template <class T, class Make>
void edit_at_random(std::vector<T>& list, Dice& dice, Make make) {
  for (int edits = dice.one_in(20) ? 700 : 1 + dice.below(6); edits > 0; --edits) {
    const auto at = list.begin() + dice.below(list.size() + 1);
    if (at == list.end() || dice.one_in(3)) {
      list.insert(at, make());
    } else {
      dice.one_in(2) ? void(*at = make()) : void(list.erase(at));
    }
  }
}

template <class T>
void follow(std::vector<T>& list, std::span<const ListEdit> edits, const std::vector<T>& values) {
  for (const auto& [kind, index, count] : edits) {
    const auto at = list.begin() + static_cast<std::ptrdiff_t>(index);
    const auto items = [&, index = index, count = count] { return std::span(values).subspan(index, count); };
    if (kind == Kind::Erase) list.erase(at, at + static_cast<std::ptrdiff_t>(count));
    if (kind == Kind::Insert) list.insert(at, items().begin(), items().end());
    if (kind == Kind::Set) std::ranges::copy(items(), at);
  }
}

TEST_F(Lists, RandomEditsArriveFromAClientAndCanBeFollowed) {
  world.write<Chest>(entity).numbers.resize(300);
  world.write<Chest>(entity).items.resize(20);
  give_to_ann<Chest>();
  rig.tick(2);
  Chest followed = bob.world().get<Chest>(own(bob));
  for (const std::uint32_t seed : seeds(100)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    updates.seen.clear();
    Chest& chest = ann.world().write<Chest>(own(ann));
    const int spread = dice.one_in(2) ? 2 : 100'000;
    edit_at_random(chest.numbers, dice, [&] { return dice.below(spread) - 1; });
    edit_at_random(chest.items, dice,
                   [&] { return lists::Item{std::string(dice.below(3) * 70, 'n'), {dice.below(spread)}}; });
    const Chest written = chest;
    rig.tick(3);
    ASSERT_EQ(bob.world().get<Chest>(own(bob)), written);
    for (const Update<Chest>& update : updates.seen) {
      if (update.numbers) follow(followed.numbers, list_edits(update, &Chest::numbers), *update.numbers);
      if (update.items) follow(followed.items, list_edits(update, &Chest::items), *update.items);
    }
    ASSERT_EQ(followed, written);
  }
}

TEST_F(Lists, AClientsChangeTakesAFewBytesToo) {
  give_to_ann<Chest>();
  const std::uint64_t before = ann.traffic().bytes_sent;
  ann.world().write<Chest>(own(ann)).numbers[9] = 1;
  rig.tick(2);
  EXPECT_LT(ann.traffic().bytes_sent - before, 60U);
  EXPECT_EQ(world.get<Chest>(entity).numbers[9], 1);
}

TEST_F(Lists, AnEditThatFollowsARefusedOneIsNeverAppliedToAnotherList) {
  rig.server().validate<Chest>([](const WriteAttempt<Chest>& attempt) { return attempt.after.numbers[0] >= 0; });
  give_to_ann<Chest>();
  rig.link(ann).set_latency(100ms);
  std::vector<int>& numbers = ann.world().write<Chest>(own(ann)).numbers;
  numbers.insert(numbers.begin(), -1);
  rig.tick();
  ann.world().write<Chest>(own(ann)).numbers[500] = 1;
  rig.run_for(1s);
  EXPECT_EQ(world.get<Chest>(entity), full_chest());
  EXPECT_EQ(ann.world().get<Chest>(own(ann)), full_chest());

  ann.world().write<Chest>(own(ann)).numbers[500] = 1;
  rig.run_for(1s);
  EXPECT_EQ(world.get<Chest>(entity).numbers[500], 1);
}

TEST_F(Lists, AValidEditThatFollowsRefusedOnesIsAccepted) {
  rig.server().validate<Chest>([](const WriteAttempt<Chest>& attempt) { return attempt.after.numbers[0] >= 0; });
  give_to_ann<Chest>();
  rig.link(ann).set_latency(200ms);
  Chest expected = full_chest();
  for (const auto& [index, number] : {std::pair(0, -1), std::pair(500, 1), std::pair(0, 7)}) {
    ann.world().write<Chest>(own(ann)).numbers[index] = expected.numbers[index] = number;
    rig.tick();
  }
  rig.run_for(1s);
  EXPECT_EQ(world.get<Chest>(entity), expected);
  EXPECT_EQ(ann.world().get<Chest>(own(ann)), expected);
}

TEST_F(Lists, OldRefusalsDoNotDisplaceARecentOne) {
  rig.server().validate<Chest>([](const WriteAttempt<Chest>& attempt) { return attempt.after.numbers[0] >= 0; });
  give_to_ann<Chest>();
  rig.link(ann).set_latency(200ms);
  for (int round = 1; round <= 20; ++round) {
    const Entity large = world.spawn(Chest{.numbers = {0}, .tiles = std::string(1'000'000, 't')});
    world.assign_authority<Chest>(large, rig.connection_of(ann));
    rig.run_for(2s);
    ann.world().write<Chest>(own(ann)).numbers[0] = -1;
    rig.tick();
    Chest& refused = ann.world().write<Chest>(ann.world().entity_with(world.id_of(large)));
    refused.numbers[0] = -1;
    refused.tiles[0] = 'x';
    rig.tick();
    ann.world().write<Chest>(own(ann)).numbers[0] = round;
    rig.run_for(2s);
    ASSERT_EQ(world.get<Chest>(entity).numbers[0], round);
    world.destroy(large);
  }
}

class RoundedLists : public Lists, public ::testing::WithParamInterface<std::string> {
 protected:
  RoundedLists() : Lists(GetParam() + "://127.0.0.1:0") {}

  const Route written{{{1.3F, 0.12345}, {0.1F, 0}}, {{1.3F, 0.12345}}, {1.004, NAN, -2.996}, {{1, 0.8F}}, Angle{7}};
  const Route rounded{{{1.25F, 0.123}, {0, 0}}, {{1.3F, 0.12345}}, {1, 0, -3}, {{1, 1}}, Angle{0.5F}};
};

TEST_P(RoundedLists, OnlyAFieldWithItsOwnPrecisionRoundsWhatIsInside) {
  world.write<Route>(entity) = written;
  rig.tick();
  EXPECT_EQ(bob.world().get<Route>(own(bob)), rounded);
  EXPECT_EQ(bob.world().checksum(), world.checksum());
  Client& late = rig.join({.join_payload = "late"});
  EXPECT_EQ(late.world().get<Route>(own(late)), rounded);
  Route value = written;
  world.round(value);
  EXPECT_EQ(value, rounded);
  EXPECT_EQ(world.get<Route>(world.spawn_from(make_template(written)).value()), rounded);
}

TEST_P(RoundedLists, AClientsWritesAndEventsAreRounded) {
  give_to_ann<Route>();
  const Tape<ReceivedEvents<lists::Arrived>> at_server(rig.server());
  const Tape<ReceivedEvents<lists::Arrived>> at_bob(bob);
  ann.world().write<Route>(own(ann)) = written;
  ann.world().emit(own(ann), lists::Arrived{1.26, {1.3F, 0.12345}});
  rig.tick(3);
  EXPECT_EQ(world.get<Route>(entity), rounded);
  EXPECT_EQ(bob.world().get<Route>(own(bob)), rounded);
  EXPECT_THAT(at_server.seen, ElementsAre(lists::Arrived{1.3, {1.3F, 0.12345}}));
  EXPECT_EQ(at_bob.seen, at_server.seen);
}

TEST_P(RoundedLists, ARoundedDoubleTakesAByteOrTwo) {
  const std::uint64_t before = bob.traffic().bytes_received;
  world.write<Route>(entity).heights.assign(100, 1.234);
  rig.tick();
  EXPECT_EQ(bob.world().get<Route>(own(bob)).heights, std::vector(100, 1.23));
  EXPECT_LT(bob.traffic().bytes_received - before, 260U);
}

INSTANTIATE_TEST_SUITE_P(Transports, RoundedLists, ::testing::Values("tcp", "quic"));

}  // namespace
}  // namespace mayfly
