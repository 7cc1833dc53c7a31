#include <mayfly/players.h>
#include <mayfly/rerun.h>

#include "rooms/room_story.h"

namespace mayfly {
namespace {

using enum DisconnectReason;

class RoomLife : public RoomStory {
 protected:
  /// Each room has an entity with its name, whose Health counts its ticks.
  RoomLife() {
    for (RoomType& type : types) type.set_up = set_up;
  }

  static void set_up(Server& room) {
    const Entity sign = room.world().spawn(Bag{.label = room.room().name}, Health{});
    room.scene()
        .on<UpdateFrame>([&room, sign](const UpdateFrame&) {
          ++room.world().write<Health>(sign).current;
          room.world().emit(sign, Damaged{static_cast<int>(room.room().name.size())});
          for (const auto& [caller, requests] : room.world().query<CommandRequests<Ping>>()) {
            if (requests.front().payload.value < 0) throw std::runtime_error("a secret bug");
            requests.front().respond({static_cast<int>(room.room().seats)});
          }
        })
        .detach();
  }

  static std::vector<std::string> labels(Client& client) {
    std::vector<std::string> seen;
    for (const auto& [entity, bag] : client.world().query<Bag>()) seen.push_back(bag.label);
    return seen;
  }
  int ticks_of(const std::string& room) { return world_of(room).get<Health>(world_of(room).entity_with({1})).current; }
};

TEST_F(RoomLife, Rule43_OneClientMovesFromLobbyToMatchAndBackAndSeesOnlyItsRoom) {
  start();
  join("bob", named("other"));
  Client& ann = join("ann", {.type = "lobby"});
  const Tape<Disconnected> ends(ann);
  for (const RoomRequest& room : {named("one"), RoomRequest{.name = "hall"}, named("longer")}) {
    ASSERT_FALSE(try_to_join(ann, room));
    const Tape<ReceivedEvents<Damaged>> events(ann);
    rig->tick(5);
    EXPECT_THAT(labels(ann), ElementsAre(room.name));
    EXPECT_THAT(events.seen, SizeIs(5));
    for (const auto& event : events.seen) EXPECT_EQ(event.amount, std::ssize(room.name));
  }
  EXPECT_THAT(ends.seen, SizeIs(3));
  EXPECT_EQ(list({.type = "lobby"}).at(0).taken, 0U);
}

TEST_F(RoomLife, AClientResumesIntoItsRoomAndKeepsItsSeatMeanwhile) {
  start();
  Client& ann = join("ann", {.type = "match", .create = CreateRoom::Always, .seats = 1, .is_private = true});
  const RoomInfo room = *ann.room();
  const Tape<Disconnected> ends(ann);
  const Tape<ReceivedEvents<Damaged>> events(ann);
  const int before = ticks_of(room.name);
  rig->link(ann).cut();
  rig->link(ann).hold();
  rig->run_for(1s);
  expect_refusal("bob", {.code = room.code}, ServerFull, "the room is full");
  rig->link(ann).release();
  rig->run_for(3s);
  EXPECT_EQ(ann.state(), ClientState::Connected);
  EXPECT_THAT(ends.seen, IsEmpty());
  EXPECT_THAT(events.seen, SizeIs(ticks_of(room.name) - before));
}

TEST_F(RoomLife, EachTypeHasItsTickRateAndAnEmptyRoomRestsAndThenEnds) {
  types[0].tick_rate = 10;
  start();
  Client& ann = join("ann", named("one"));
  join("bob", {.name = "hall"});
  const std::pair before(ticks_of("one"), ticks_of("hall"));
  rig->run_for(2s);
  EXPECT_NEAR(ticks_of("one") - before.first, 20, 1);
  EXPECT_NEAR(ticks_of("hall") - before.second, 100, 1);

  rig->remove_client(ann);
  rig->run_for(1s);
  const int resting = ticks_of("one");
  rig->run_for(3s);
  EXPECT_EQ(ticks_of("one"), resting);
  Client& again = join("ann", {.name = "one"});
  EXPECT_LT(ticks_of("one"), resting + 5) << "it does not make up for the rest";
  rig->remove_client(again);
  rig->run_for(5500ms);
  EXPECT_EQ(rig->room("one"), nullptr);
  EXPECT_THAT(names_of(list()), ElementsAre("hall"));
}

TEST_F(RoomLife, Rule43_ARoomThatThrowsEndsAloneAndItsPlayersAreNotToldTheCause) {
  types.push_back({.name = "broken", .set_up = [](Server&) { throw std::runtime_error("no map"); }});
  start();
  Client& ann = join("ann", named("one"));
  Client& bob = join("bob", named("two"));
  const Tape<Disconnected> ends(ann);
  ann.world().request<Ping>({-1});
  rig->tick(5);
  EXPECT_EQ(ends.seen.at(0).reason, RoomFailed);
  EXPECT_EQ(ends.seen.at(0).message, "the room has failed");
  EXPECT_THAT(log.text(), HasSubstr("a secret bug"));
  expect_refusal("cy", {.type = "broken", .create = CreateRoom::IfNone}, RoomFailed, "the room has failed");
  EXPECT_THAT(names_of(list()), ElementsAre("two"));
  EXPECT_EQ(rig->ask<Ping>(bob, {}).response.value, 4);
  EXPECT_FALSE(try_to_join(ann, named("one")));
}

TEST_F(RoomLife, AGameEndsItsRoomByClosingIt) {
  start();
  const Tape<Disconnected> ends(join("ann", named("one")));
  rig->room("one")->close();
  rig->tick(3);
  EXPECT_EQ(ends.seen.at(0).reason, ServerShutDown);
  EXPECT_THAT(list(), IsEmpty());
}

TEST_F(RoomLife, ASetUpCanRefuseItsRoomWithAReason) {
  types[0].set_up = [](Server& room) {
    room.stop_admitting("there is no such map");
    room.close();
  };
  start();
  expect_refusal("ann", any_match, Refused, "there is no such map");
  EXPECT_THAT(list(), IsEmpty());
}

TEST_F(RoomLife, ADrainingHostKeepsItsMatchesAndTakesNobodyNew) {
  options.drain_time = 10s;
  start();
  Client& ann = join("ann", named("one"));
  const Tape<Disconnected> ends(ann);
  rig->drain();
  rig->tick(2);
  EXPECT_FALSE(rig->room("one")->admitting());
  expect_refusal("bob", any_match, ServerShutDown, "shutting down");
  expect_refusal("bob", {.name = "one"}, ServerShutDown, "shutting down");
  rig->link(ann).cut();
  rig->run_for(5s);
  EXPECT_TRUE(rig->ask<Ping>(ann, {}).ok());
  rig->run_for(6s);
  EXPECT_EQ(ends.seen.at(0).reason, ServerShutDown);
}

TEST_F(RoomLife, Rule43_EachRoomHasItsOwnCaptureWhichCanBeRerun) {
  options.server.capture.file = "game.mayfly";
  start();
  Client& ann = join("ann", {.name = "one", .type = "match", .create = CreateRoom::Always, .seats = 3});
  for (const char* name : {"../Two", "../two"}) join("bob", named(name));
  EXPECT_EQ(rig->ask<Ping>(ann, {}).response.value, 3);
  rig->tick(20);
  rig.reset();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 3);
  const auto same = testing::rerun("game-one.mayfly", game::schema(), [](Server& room, const auto&) { set_up(room); });
  ASSERT_TRUE(same) << same.error().message;
  EXPECT_GT(same->ticks, 20U);
  EXPECT_EQ(same->divergence ? to_string(*same->divergence) : "", "");
}

TEST_F(RoomLife, RoomsStartFromTheWorldFileAndABadOneStopsTheHostAtOnce) {
  types[0].set_up = nullptr;
  options.world_file =
      folder.write("world.json", R"({"entities": [{"id": 7, "components": {"game.Bag": {"label": "wall"}}}]})");
  start();
  join("ann", named("one"));
  world_of("one").destroy(world_of("one").entity_with({7}));
  EXPECT_THAT(labels(join("bob", named("two"))), ElementsAre("wall"));
  folder.write("world.json", "{");
  EXPECT_MISUSE(start(), "world.json:1");
}

}  // namespace
}  // namespace mayfly
