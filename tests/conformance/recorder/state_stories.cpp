// State and order, coming and going, and what is safe by default.

#include <cmath>
#include <limits>

#include "conformance/recorder/story.h"
#include "next_game.mayfly.h"
#include "other_game.mayfly.h"

namespace mayfly::conformance {
namespace {

using game::Exact;
using suite::Assorted;

InterestQuery within(double radius) { return {.constraint = {.sphere = Sphere{.radius = radius}}}; }

TEST_F(Record, Rule01_EntitiesOfOneTickArriveTogether) {
  start("Two entities that refer to each other arrive in one frame.");
  const Entity first = world.spawn(Assorted{});
  world.write<Assorted>(first).partner = world.id_of(world.spawn(Assorted{.partner = world.id_of(first)}));
  tick();
}

TEST_F(Record, Rule01_AnEventBringsItsEntityUpToDate) {
  const Entity entity = world.spawn(Health{}, Position{});
  start("A rate cap defers the updates, but an event brings them with it.");
  server.set_interest(ann, {{.max_rate = 1}});
  for (int current = 1; current <= 4; ++current) {
    world.write<Health>(entity).current = current;
    tick();
  }
  world.emit(entity, Damaged{1});
  tick();
}

TEST_F(Record, Rule02_AFrameKeepsTheOrderOfSeveralTicks) {
  const Entity entity = world.spawn(Health{}, Position{});
  start("One frame has three ticks. Each has one update, with the net change, and its events in order.");
  for (int step = 1; step <= 3; ++step) {
    world.write<Health>(entity).current = 100;
    world.write<Health>(entity).current = step;
    world.emit(entity, Damaged{10 - step});
    world.emit(entity, Damaged{10 + step});
    server_ticks();
  }
  frame();
}

TEST_F(Record, Rule02_AFramesWritesAreOneMessage) {
  const Entity first = world.spawn(Health{}, Bag{});
  start("A frame's writes go in one PeerFrame, with the net change of each component.");
  give<Health, Bag>(first, ann);
  tick({write_line("1", "game.Health", Health{9, 9}), write_line("1", "game.Bag", Bag{.open = true}),
        damage_line("1", 2), damage_line("1", 1), write_line("1", "game.Health", Health{.current = 5})});
  tick();
}

TEST_F(Record, Rule03_NewsLastsForOneFrame) {
  const Entity entity = world.spawn(Health{});
  start("The frames after an update and an event have no news.");
  world.write<Health>(entity).current = 1;
  world.emit(entity, Damaged{});
  tick();
  frame();
  tick();
}

TEST_F(Record, Rule04_AnAddedComponentHasItsValuesAndNoUpdate) {
  const Entity early = world.spawn(Health{}, Bag{});
  start("Defaults arrive. A component that changes before a frame has seen it is only added.");
  world.add(early, Exact{.wide = 1});
  world.spawn();
  server_ticks();
  world.write<Exact>(early).wide = 2;
  tick();
}

TEST_F(Record, Rule05_AnUpdateHasOnlyWhatChanged) {
  const Entity bag = world.spawn(Health{5, 10, 1},
                                 Bag{"sack", true, {1, 2}, {{"wax", 3}, {"__proto__", 4}}, 0, Bag::PersonCase{"ann"}});
  start("An equal value and an event give no update. A change to a default is a change.");
  world.write<Health>(bag).current = 5;
  world.emit(bag, Damaged{1});
  tick();
  world.write<Health>(bag).current = 0;
  world.write<Bag>(bag).items = {{"wax", 0}, {"", 1}};
  world.write<Bag>(bag).owner = Bag::GuildCase{0};
  tick();
  world.write<Bag>(bag) = {};
  tick();
}

TEST_F(Record, Rule05_AWriteSendsOnlyWhatChanged) {
  const Bag full{"sack", true, {1, 2}, {{"wax", 3}, {"oil", 4}}, 0, Bag::PersonCase{"ann"}};
  const Entity bag = world.spawn(Health{5, 10, 1}, full);
  start("Writing an equal value sends nothing. Writing a default is sent, and a map sends only its changed entries.");
  give<Health, Bag>(bag, ann);
  tick({write_line("1", "game.Health", Health{5, 10, 1}), write_line("1", "game.Bag", full)});
  Bag changed = full;
  changed.items = {{"wax", 3}, {"tar", 0}};
  tick({write_line("1", "game.Health", Health{0, 10, 1}), write_line("1", "game.Bag", changed)});
  tick({write_line("1", "game.Bag", Bag{})});
  tick();
}

TEST_F(Record, Rule05_EveryKindOfFieldChanges) {
  const Entity entity = world.spawn(Assorted{});
  start("Nested messages, enums, wide integers, lists and maps of messages, and bytes, in both directions.");
  Assorted value{.wide = UINT64_MAX,
                 .bits = UINT32_MAX,
                 .mood = static_cast<suite::Mood>(-1),
                 .partner = {(1ULL << 53U) + 1},
                 .home = {1.3F, "Аврора"},
                 .route = {{0.3F, "a"}, {-7.9F, ""}},
                 .marks = {{INT64_MIN, {2.6F, "far"}}, {0, {}}},
                 .data = {},
                 .goal = suite::Waypoint{}};
  value.data.assign({0, static_cast<char>(0xff)});
  world.write<Assorted>(entity) = value;
  world.emit(entity, suite::Sparked{1.3F, "red"});
  tick();
  give<Assorted>(entity, ann);
  value = {.wide = 1ULL << 63U, .mood = static_cast<suite::Mood>(77), .home = {0.3F, "Аврора"}, .marks = value.marks};
  value.marks[5] = {0.9F, "new"};
  value.route = {{5.1F, "b"}};
  tick(
      {write_line("1", "suite.Assorted", value), "emit 1 suite.Sparked echo all " + to_word(suite::Sparked{0.8F, ""})});
  tick();
}

TEST_F(Record, Rule05_ALongListArrivesAsEdits) {
  Bag bag{.label = std::string(60, 'a')};
  for (int slot = 0; slot < 60; ++slot) bag.slots.push_back(slot);
  const Entity entity = world.spawn(bag);
  start("The server splices the bytes of a long list.");
  std::vector<std::int32_t>& slots = world.write<Bag>(entity).slots;
  slots.insert(slots.begin() + 5, 1000);
  slots.erase(slots.begin() + 50);
  tick();
  world.write<Bag>(entity).slots.push_back(-1);
  tick();
}

TEST_F(Record, Rule06_AnyRatesEndWithTheServersState) {
  std::vector<Entity> entities;
  for (int index = 0; index < 70; ++index) entities.push_back(world.spawn(Position{.x = 1.0 * index}));
  start("Two batches of rows move steadily, with one jump and one gap, at rates that differ from the client's.");
  for (int step = 0; step < 4; ++step) {
    for (const Entity entity : entities) {
      const std::uint64_t id = world.id_of(entity).value;
      if (id != 9 || step != 1) world.write<Position>(entity).x += id == 66 && step == 2 ? 1e6 : 0.16 * (id % 3) - 0.48;
    }
    server_ticks();
    if (step % 3 == 0) frame();
  }
  frame();
}

TEST_F(Record, Rule07_AJoiningClientGetsAChangeOnce) {
  const Entity entity = world.spawn(Position{});
  rig.join({.join_payload = "bob"});
  const Subscription moving =
      server.scene().on<UpdateFrame>([&](const UpdateFrame& /*frame*/) { world.write<Position>(entity).x += 1; });
  rig.tick(3);
  start("The client joins while an entity moves, and follows the blocks that the others get.");
  ticks(3);
}

TEST_F(Record, Rule08_ExactNumbersArriveToTheBit) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Entity entity = world.spawn(Exact{-0.0F, infinity, INT64_MIN});
  start("NaN, infinities, -0, the smallest floats and all 64 bits, in both directions.");
  for (const Exact& value : {Exact{NAN, -0.0, INT64_MAX}, Exact{1e-45F, 0.1, -(1LL << 53U) - 1}, Exact{0, 0, 0}}) {
    world.write<Exact>(entity) = value;
    tick();
  }
  give<Exact>(entity, ann);
  tick({write_line("1", "game.Exact", Exact{-0.0F, -infinity, (1LL << 62U) + 1})});
  tick();
}

TEST_F(Record, Rule08_AWriterKeepsItsUnroundedValue) {
  const Entity entity = world.spawn(Position{}, Health{});
  start("Steps below the precision add up. NaN is sent as 0, a huge value is clamped, and the next write arrives.");
  give<Position, Health>(entity, ann);
  for (const double x : {0.002, 0.004, 0.006, -0.025}) tick({write_line("1", "mayfly.Position", Position{.x = x})});
  tick({write_line("1", "mayfly.Position", Position{NAN, 1e300, 2}),
        write_line("1", "game.Health", Health{.shield = 1.234F})});
  tick({write_line("1", "mayfly.Position", Position{1, 2, 2})});
  give<Position, Health>(entity, world.connection());
  tick();
}

TEST_F(Record, Rule09_RemovalsAreOfWhatWasSeen) {
  const Entity entity = world.spawn(Health{5, 10}, Position{});
  start("Replacing a component gives both tags and keeps no old field. Adding and removing one gives neither.");
  world.write<Health>(entity).current = 6;
  server_ticks();
  world.remove<Health>(entity);
  world.add<Bag>(entity);
  server_ticks();
  world.add(entity, Health{.current = 1});
  world.remove<Bag>(entity);
  tick();
  world.remove<Health>(entity);
  world.add(entity, Health{.maximum = 2});
  tick();
  world.remove<Health>(entity);
  tick();
}

TEST_F(Record, Rule10_ARemovedEntityIsReadableForOneFrame) {
  const Entity entity = world.spawn(Health{5}, Position{});
  start("The entity has its last event and values. Then its handle is stale, also when another takes its place.");
  world.write<Health>(entity).current = 0;
  world.emit(entity, Damaged{5});
  world.destroy(entity);
  tick({"check 1"});
  world.spawn(Health{7});
  tick({"check 1", "check 2"});
}

TEST_F(Record, Rule11_NoEventIsLostToARemoval) {
  start("Projectiles that live within one tick and within one frame deliver their hits, with no component tags.");
  for (const int lifetime : {0, 1}) {
    const Entity shot = world.spawn(Health{}, Position{});
    server_ticks(lifetime);
    world.write<Position>(shot).x = 3;
    world.emit(shot, Damaged{9});
    world.destroy(shot);
    tick();
  }
}

TEST_F(Record, Rule12_AnEntityThatReturnsIsNew) {
  const Entity entity = world.spawn(Position{}, Health{});
  start("An entity leaves the view and returns, within one frame and over several.");
  server.set_interest(ann, {within(10)});
  for (const bool has_frame_between : {false, true}) {
    world.write<Position>(entity).x = 100;
    server_ticks();
    if (has_frame_between) frame();
    world.write<Position>(entity).x = 1;
    ++world.write<Health>(entity).current;
    tick({"check 1"});
  }
}

TEST_F(Record, Rule13_LosingAccessEndsAuthorityFirst) {
  const Access secret{.read = Rule{.any_of = {"admin"}}};
  const Entity own = world.spawn(Health{}, Position{});
  const Entity hidden = world.spawn(Health{}, secret);
  start("Nothing of a hidden entity arrives. An entity that becomes hidden is handed over, and then leaves.");
  give<Health>(own, ann);
  world.emit(hidden, Damaged{1});
  world.destroy(hidden);
  world.add(own, secret);
  ticks(3);
}

TEST_F(Record, Rule14_OverlappingQueriesAddOnce) {
  const Entity entity = world.spawn(Position{.x = 100});
  start("The entity comes into two queries, leaves one, and then the other.");
  server.set_interest(ann, {within(10), within(20)});
  for (const double x : {100, 5, 15, 25}) {
    world.write<Position>(entity).x = x;
    tick();
  }
}

TEST_F(Record, Rule34_AnEmptyAudienceIsNobody) {
  const Entity entity = world.spawn(Health{});
  start("An audience that is empty is sent as one that nobody is in, and not as everybody.");
  give<Health>(entity, ann);
  tick({damage_line("1", 1, "no-echo only:"), damage_line("1", 2, "no-echo only:red,blue"), damage_line("1", 3)});
  tick();
}

TEST_F(Record, Rule35_WithNoQueriesLeftNothingIsSeen) {
  world.spawn(Position{});
  start("When the last query goes, the entity leaves, and the world does not arrive in its place.");
  world.spawn(Position{.x = 100});
  server.set_interest(ann, {within(10)});
  tick();
  server.set_interest(ann, {});
  ticks(2);
}

TEST_F(Record, AChildIsPlacedThroughItsParents) {
  const Entity car = world.spawn(Position{10, 0, 0}, Rotation{{0, 0.70710678F, 0, 0.70710678F}});
  const Entity seat = world.spawn(Parent{.entity = world.id_of(car), .offset = {2, 0, 0}});
  world.spawn(Parent{.entity = world.id_of(seat), .offset = {0, 1, 1}}, Position{});
  world.spawn(Health{});
  start("A pose follows turned ancestors, also after this frame's write to one.");
  world.write<Position>(car).z = 5;
  tick({"locate 2", "locate 3", "locate 4"});
  give<Position>(car, ann);
  tick({write_line("1", "mayfly.Position", Position{}), "locate 3"});
  tick();
  world.destroy(car);
  tick();
}

class RecordWithNewerServer : public Record {
 protected:
  RecordWithNewerServer() : Record(next_game::schema()) {}
};

TEST_F(RecordWithNewerServer, TypesAndFieldsMatchByNumber) {
  const Entity entity = world.spawn(next_game::Vitality{5, 1.5F, "well"}, next_game::Stamina{3});
  start("The server renames, adds and removes. Its precision applies, and what only it knows is left alone.");
  world.write<next_game::Vitality>(entity).status = "tired";
  world.write<next_game::Stamina>(entity).left = 2;
  world.emit(entity, next_game::Fainted{});
  tick();
  give<next_game::Vitality>(entity, ann);
  tick({write_line("1", "game.Health", Health{6, 99, 2.1F}), ping_line(1)});
  ticks(2);
}

class RecordWithOtherGame : public Record {
 protected:
  RecordWithOtherGame() : Record(other_game::schema()) {}
};

TEST_F(RecordWithOtherGame, AConflictingSchemaIsRefused) {
  begin("A field has another type on the server, so the client says goodbye in place of Ready.");
  recorder.run({"connect " + to_word("ann")});
  ticks(3);
}

}  // namespace
}  // namespace mayfly::conformance
