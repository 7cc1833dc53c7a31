#include "rooms/room_story.h"

namespace mayfly {
namespace {

using enum DisconnectReason;

class Matching : public RoomStory {
 protected:
  Matching() { start(); }
};

TEST_F(Matching, Rule44_ClientsThatRaceFillOneRoomAtATimeAndMakeNoTwins) {
  std::vector<Client*> clients;
  for (int count = 0; count < 10; ++count)
    clients.push_back(&rig->add_client({.join_payload = std::to_string(count), .room = any_match}));
  ASSERT_TRUE(rig->run_until([&] { return std::ranges::all_of(clients, &Client::synchronized); }));
  std::multiset<std::size_t> sizes;
  for (const RoomInfo& room : list()) {
    EXPECT_EQ(world_of(room.name).query<Connection>().count(), room.taken);
    sizes.insert(room.taken);
  }
  EXPECT_THAT(sizes, ElementsAre(2, 4, 4));
}

TEST_F(Matching, PropertiesMatchByEqualityAndByRange) {
  const auto ranked = [](double skill, const char* mode = "duel") {
    return RoomRequest{.type = "match",
                       .where = {{"mode", mode}},
                       .within = {{"skill", {skill - 100, skill + 100}}},
                       .create = CreateRoom::IfNone};
  };
  const RoomInfo first = *join("ann", ranked(1000)).room();
  EXPECT_EQ(first.properties, (RoomProperties{{"mode", "duel"}, {"skill", 1000}}));
  EXPECT_EQ(join("bob", ranked(1100)).room()->name, first.name);
  EXPECT_NE(join("cy", ranked(1101)).room()->name, first.name);
  EXPECT_NE(join("di", ranked(1000, "race")).room()->name, first.name);
  EXPECT_THAT(list({.where = {{"mode", "duel"}}}), SizeIs(2));
  EXPECT_THAT(list({.within = {{"skill", {.most = 1000}}}}), SizeIs(2));
  EXPECT_THAT(list({.where = {{"skill", "1000"}}}), IsEmpty());
  EXPECT_THAT(list({.type = "lobby"}), IsEmpty());

  rig->room(first.name)->set_room_property("mode", "over");
  rig->tick();
  EXPECT_THAT(names_of(list({.where = {{"mode", "over"}}})), ElementsAre(first.name));
  expect_refusal("ed", {.type = "match", .where = {{"mode", "golf"}}}, NoSuchRoom, "no room that matches");
}

TEST_F(Matching, ANameIsAnyText) {
  const std::vector<std::string> names{" ", "../../etc", "ROOM", "a.b * >\r\n", "room", "Аврора"};
  for (const std::string& name : names) EXPECT_EQ(join("ann", named(name)).room()->name, name);
  EXPECT_EQ(names_of(list()), names);
  EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("\r")));
  EXPECT_THAT(add("bob").join(named(std::string(257, 'x'))).error().message, HasSubstr("256"));
  expect_refusal("cy", {.name = "room", .type = "match", .create = CreateRoom::Always}, Refused, "already");
  expect_refusal("di", {.name = "absent"}, NoSuchRoom, "there is no room 'absent'");
  expect_refusal("ed", {.type = "golf"}, Refused, "this host has match, lobby");
  expect_refusal("ed", {.type = "golf", .create = CreateRoom::IfNone}, Refused, "this host has match, lobby");
}

TEST_F(Matching, APrivateRoomIsUnlistedAndOnlyItsCodeOpensIt) {
  const RoomInfo room = *join("ann", {.type = "match", .create = CreateRoom::Always, .is_private = true}).room();
  ASSERT_THAT(room.code, SizeIs(8));
  EXPECT_THAT(list(), IsEmpty());
  expect_refusal("bob", {.type = "match"}, NoSuchRoom, "no room that matches");
  expect_refusal("bob", {.name = room.name}, NoSuchRoom, "there is no room");
  expect_refusal("bob", {.name = room.name, .spectate = true}, NoSuchRoom, "there is no room");
  expect_refusal("bob", {.code = "WRONG"}, NoSuchRoom, "no room has that code");
  std::string typed = room.code;
  for (char& letter : typed) letter = static_cast<char>(std::tolower(letter));
  join("cy", named("open"));
  expect_refusal("bob", {.name = "open", .code = room.code}, NoSuchRoom, "with that code");
  expect_refusal("bob", {.code = " "}, NoSuchRoom, "no room has that code");
  EXPECT_EQ(join("bob", {.code = " " + typed + "\r\n"}).room()->name, room.name);
}

TEST_F(Matching, Rule44_APartyGetsInWholeOrNotAtAll) {
  join("ann", named("busy"));
  join("bob", named("busy"));
  Client& leader = add("leader");
  EXPECT_THAT(rig->wait_for(leader.rooms().reserve({.name = "busy", .party_size = 3})).error().message,
              HasSubstr("too few seats"));
  EXPECT_EQ(list().at(0).taken, 2U);

  const Seat seat =
      rig->wait_for(leader.rooms().reserve({.type = "match", .create = CreateRoom::IfNone, .party_size = 3})).value();
  EXPECT_NE(seat.room.name, "busy");
  join("cy", {.name = seat.room.name});
  expect_refusal("di", {.name = seat.room.name}, ServerFull, "the room is full");
  for (Client* member : {&add("second"), &leader, &add("third")}) EXPECT_FALSE(try_to_join(*member, seat));
  EXPECT_EQ(try_to_join(add("fourth"), seat).value().reason, ServerFull);
}

TEST_F(Matching, AReservationOutlivesASlowLoadAndEndsWithItsClient) {
  Client& slow = add("slow");
  Client& gone = add("gone");
  const Seat kept = rig->wait_for(slow.rooms().reserve(named("one"))).value();
  const Seat lost = rig->wait_for(gone.rooms().reserve(named("one"))).value();
  rig->link(gone).vanish();
  rig->remove_client(gone);
  rig->advance(3min);
  EXPECT_EQ(list().at(0).taken, 1U);
  EXPECT_THAT(try_to_join(add("gone"), lost).value().message, HasSubstr("has expired"));
  EXPECT_FALSE(try_to_join(slow, kept));
}

TEST_F(Matching, Rule44_RequestsThatWaitForARoomToStartKeepToItsLimits) {
  const auto count_admitted = [this](const std::vector<std::string>& names, const RoomRequest& room) {
    std::vector<Client*> clients;
    clients.reserve(names.size());
    for (const std::string& name : names) clients.push_back(&rig->add_client({.join_payload = name, .room = room}));
    rig->tick(10);
    return std::ranges::count_if(clients, &Client::synchronized);
  };
  EXPECT_EQ(count_admitted({"ann", "ann", "ann"}, named("one")), 1);
  EXPECT_EQ(
      count_admitted({"a", "b", "c"}, {.name = "two", .type = "match", .create = CreateRoom::IfNone, .spectate = true}),
      1);
}

TEST_F(Matching, OneClientCannotReserveAWholeRoomOrUseUpItsProperties) {
  join("ann", {.name = "hall"});
  Client& bob = add("bob");
  EXPECT_THAT(rig->wait_for(bob.rooms().reserve({.name = "hall", .party_size = 17})).error().message,
              HasSubstr("at most 16"));
  RoomRequest greedy = named("one");
  while (greedy.properties.size() < 16)
    greedy.properties[std::to_string(greedy.properties.size())] = std::string(62, 'x');
  join("cy", greedy);
  rig->room("one")->set_room_property("phase", "playing");
  greedy.properties["more"] = 1;
  EXPECT_THAT(bob.join(greedy).error().message, HasSubstr("over 16 properties"));
}

TEST_F(Matching, AReservationCanBeReleasedAndCannotBeKeptForEver) {
  options.rooms.longest_reservation = 40s;
  start();
  Client& ann = add("ann");
  ASSERT_TRUE(rig->wait_for(ann.rooms().reserve(named("one"))));
  ann.rooms().release();
  rig->tick(5);
  EXPECT_EQ(list().at(0).taken, 0U);
  ASSERT_TRUE(rig->wait_for(ann.rooms().reserve(named("one"))));
  rig->advance(41s);
  EXPECT_EQ(list().at(0).taken, 0U);
}

TEST_F(Matching, AFreedSeatIsOfferedAgainOnlyWithBackfill) {
  for (const bool backfill : {true, false}) {
    types[0].backfill = backfill;
    start();
    Client& ann = join("ann", {.name = "one", .type = "match", .create = CreateRoom::Always, .seats = 2});
    join("bob", any_match);
    rig->remove_client(ann);
    rig->tick(3);
    EXPECT_EQ(join("cy", any_match).room()->name == "one", backfill);
  }
}

TEST_F(Matching, ALockedRoomTakesOnlyThoseWithASeatOrAReservation) {
  join("ann", named("one"));
  Client& bob = add("bob");
  const Seat seat = rig->wait_for(bob.rooms().reserve({.name = "one"})).value();
  rig->room("one")->set_room_locked(true);
  rig->tick();
  EXPECT_TRUE(list().at(0).is_locked);
  expect_refusal("cy", {.name = "one"}, Refused, "locked");
  EXPECT_NE(join("cy", any_match).room()->name, "one");
  EXPECT_FALSE(try_to_join(bob, seat));
  join("ann", {.name = "one"});
  rig->room("one")->set_room_locked(false);
  rig->tick();
  join("di", {.name = "one"});
}

TEST_F(Matching, Rule44_ASecondLoginTakesNoSecondSeatAndSpectatorsAndWorkersTakeNone) {
  Client& first = join("ann", {.name = "one", .type = "match", .create = CreateRoom::Always, .seats = 1});
  const Tape<Disconnected> ends(first);
  join("ann", {.name = "one"});
  EXPECT_EQ(ends.seen.at(0).reason, Replaced);
  join("w worker", {.name = "one"});
  Client& fan = join("fan", {.name = "one", .spectate = true});
  EXPECT_TRUE(fan.world().get<Connection>(fan.world().connection()).identity.has(spectator_attribute));
  expect_refusal("other", {.name = "one", .spectate = true}, ServerFull, "no place for a spectator");
  expect_refusal("cheat room:spectator", {.name = "one"}, ServerFull, "the room is full");
  const RoomInfo room = list().at(0);
  EXPECT_EQ(std::pair(room.taken, room.spectators), std::pair(1U, 1U));
}

TEST_F(Matching, CreationIsLimitedForEachIdentityAndEachHost) {
  options.rooms.max_rooms_per_identity = 2;
  options.rooms.max_rooms = 3;
  types.push_back({.name = "event", .creators = {.any_of = {"staff"}}});
  start();
  expect_refusal("ann", {.type = "event", .create = CreateRoom::Always}, Refused, "cannot be created by this client");
  expect_refusal("ann", {.type = "match", .create = CreateRoom::Always, .seats = 5}, Refused, "at most 4 seats");
  expect_refusal("ann", {.name = "mine", .type = "lobby", .create = CreateRoom::Always}, Refused,
                 "cannot have that name");
  Client& ann = add("ann");
  for (int count = 0; count < 2; ++count) EXPECT_TRUE(rig->wait_for(ann.rooms().create({.type = "match"})));
  expect_refusal("ann", named("third"), Overloaded, "has created 2 rooms");
  join("bob staff", {.type = "event", .create = CreateRoom::Always});
  expect_refusal("cy", named("fourth"), ServerFull, "no host can take another room");
  rig->run_for(6s);
  join("ann", named("third"));
}

TEST_F(Matching, AListLongerThanOneReplyIsWhole) {
  options.rooms.max_rooms_per_identity = 2000;
  types[0].empty_time = 1h;
  start();
  Client& maker = add("maker");
  for (int batch = 0; batch < 101; ++batch) {
    for (int count = 0; count < 9; ++count) maker.rooms().create({.type = "match"});
    ASSERT_TRUE(rig->wait_for(maker.rooms().create({.type = "match"})));
  }
  const std::vector<std::string> names = names_of(list());
  EXPECT_THAT(std::set(names.begin(), names.end()), SizeIs(1010));
}

TEST_F(Matching, AClientAndAServerThatDisagreeAboutRoomsAreToldSo) {
  Client& plain = add("ann");
  const Tape<Disconnected> ends(plain);
  ASSERT_TRUE(plain.connect());
  rig->tick(5);
  EXPECT_THAT(ends.seen.at(0).message, HasSubstr("this server hosts rooms, so name one"));

  Rig single(game::schema(), {.logger = log.logger()});
  const Tape<Disconnected> other_ends(single.add_client({.room = any_match}));
  single.tick(5);
  EXPECT_EQ(other_ends.seen.at(0).reason, NoSuchRoom);
}

}  // namespace
}  // namespace mayfly
