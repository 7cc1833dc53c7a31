// Rules 34 and 35: nothing widens by becoming empty.
#include <cmath>

#include "support/misuse.h"
#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

const std::vector<std::string> no_party;

TEST(OptionalLists, Rule34_AnyValueSetsOneAndOnlyResetUnsetsIt) {
  EXPECT_FALSE(Rule{}.any_of.is_set());
  EXPECT_FALSE(Rule{.all_of = {"red"}}.any_of.is_set());
  EXPECT_NE(Rule{.any_of = {}}, Rule{});
  EXPECT_TRUE(Rule{.any_of = {"red"}}.any_of == std::vector<std::string>{"red"});

  const std::vector<std::function<void(OptionalList<std::string>&)>> ways_to_empty{
      [](auto& list) { list = no_party; },
      [](auto& list) { list = {}; },
      [](auto& list) { list.clear(); },
      [](auto& list) { list.assign(no_party.begin(), no_party.end()); },
      [](auto& list) { list.insert(list.end(), no_party.begin(), no_party.end()); },
      [](auto& list) { list.push_back("a"), std::erase(list, "a"); },
      [](auto& list) { list.push_back("a"), list.pop_back(), list.shrink_to_fit(); },
      [](std::vector<std::string>& list) { list.push_back("a"), list.clear(); }};
  for (const auto& empty : ways_to_empty) {
    Rule rule;
    empty(rule.any_of);
    EXPECT_EQ(Rule(rule), Rule{.any_of = {}});
    rule.any_of.reset();
    EXPECT_EQ(rule, Rule{});
  }
}

TEST(OptionalLists, Rule34_EmptinessSurvivesEncoding) {
  for (const Rule& rule : {Rule{}, Rule{.any_of = {}}, Rule{.all_of = {}}, Rule{.all_of = {std::string(nobody), "a"}}})
    EXPECT_EQ(decode<Rule>(encode(rule).value()).value(), rule);
  for (const InterestQuery& query :
       {InterestQuery{}, InterestQuery{.components = {}}, InterestQuery{.constraint = {.entities = {}}},
        InterestQuery{.constraint = {.any_of = {}}}})
    EXPECT_EQ(decode<InterestQuery>(encode(query).value()).value(), query);
  EXPECT_EQ(encode(Rule{.any_of = {}}).value(), "\x0a\x0dmayfly:nobody") << "so that an older reader picks nobody too";
}

class Emptiness : public Story {
 protected:
  static std::size_t seen_by(Client& client) { return client.world().query<Health>().count(); }
};

TEST_F(Emptiness, Rule34_AnEmptyRuleLetsNobodyReadWriteOrCall) {
  Client& cheat = rig.join({.join_payload = "cheat mayfly:nobody mayfly:server"});
  spawn(Health{}, Access{.read = {.any_of = no_party}});
  spawn(Health{}, Access{.read = {.all_of = no_party}});
  EXPECT_EQ(seen_by(ann) + seen_by(cheat), 0U);

  Access access;
  set_writers<Health>(access, {.any_of = no_party});
  set_callers<Heal>(access, {.any_of = no_party});
  set_readers<Bag>(access, {.any_of = no_party});
  const EntityId id = spawn(Health{}, Bag{}, access);
  rig.tick(5);
  EXPECT_TRUE(world.has_authority<Health>(in(server, id)));
  EXPECT_FALSE(ann.world().has<Bag>(in(ann, id)));
  EXPECT_EQ(rig.ask<Heal>(ann, id, {}).status, CommandStatus::PermissionDenied);
  server.set_callers<Ping>({.any_of = no_party});
  EXPECT_EQ(rig.ask<Ping>(ann, {}).status, CommandStatus::PermissionDenied);
}

TEST_F(Emptiness, Rule34_WhenTheLastMemberLeavesNobodyReads) {
  const EntityId id = spawn(Health{}, Access{});
  ASSERT_EQ(seen_by(bob), 1U);
  write<Access>(server, id).read.any_of.push_back("identity:ann");
  rig.tick(2);
  std::erase(write<Access>(server, id).read.any_of, "identity:ann");
  rig.tick(2);
  EXPECT_EQ(seen_by(ann) + seen_by(bob), 0U);
}

TEST_F(Emptiness, Rule34_AnEventForAnEmptyAudienceReachesOnlyTheServer) {
  const EntityId id = spawn(Health{});
  Tape<ReceivedEvents<Damaged>> at_bob(bob);
  Tape<ReceivedEvents<Damaged>> at_server(server);
  world.emit(in(server, id), Damaged{1}, {.audience = no_party});
  world.emit(in(server, id), Damaged{2});
  give<Health>(id, ann);
  ann.world().emit(in(ann, id), Damaged{3}, {.audience = no_party});
  rig.tick(4);
  EXPECT_THAT(at_bob.seen, ElementsAre(Damaged{2}));
  EXPECT_THAT(at_server.seen, ElementsAre(Damaged{3}));
}

TEST_F(Emptiness, Rule34_AQueryWithAnEmptyListShowsNothing) {
  Client& worker = rig.join({.join_payload = "w worker"});
  const EntityId id = spawn(Health{});
  for (const InterestQuery& query :
       {InterestQuery{.constraint = {.entities = {}}}, {.constraint = {.any_of = {}}}, {.components = {}}}) {
    server.set_interest(rig.connection_of(ann), {query});
    rig.tick(2);
    EXPECT_FALSE(ann.world().entity_with(id));
    const auto found = rig.ask<QueryEntities>(worker, {query.constraint, query.components}).response;
    for (const auto& [entity, values] : found.entities) EXPECT_THAT(values.components, IsEmpty());
  }
}

class Filtering : public Emptiness {
 protected:
  Filtering() {
    for (int index = 0; index < 50; ++index) world.spawn(Health{}, Position{.x = 1000.0 + index});
    near = spawn(Bag{}, Position{.x = 5});
  }

  Entity spawn_avatar(std::uint32_t for_writer_of) {
    return world.spawn(Position{}, game::Exact{},
                       Interest{{{.for_writer_of = for_writer_of, .constraint = {.sphere = Sphere{10, {}, true}}}}});
  }

  /// The most that Ann sees of the far entities in any of the next ticks.
  std::size_t most_seen() {
    std::size_t most = 0;
    for (int tick = 0; tick < 10; ++tick) {
      rig.tick();
      most = std::max(most, seen_by(ann));
    }
    expect_all_in_step();
    return most;
  }

  EntityId near;
};

TEST_F(Filtering, Rule35_AClientWhoseQueriesHaveGoneSeesNothing) {
  const Entity avatar = spawn_avatar(component_id<game::Exact>);
  world.assign_authority<game::Exact>(avatar, rig.connection_of(ann));
  EXPECT_EQ(most_seen(), 0U);
  world.assign_authority<game::Exact>(avatar, world.connection());
  EXPECT_EQ(most_seen(), 0U) << "the server has its controls";
  world.destroy(avatar);
  EXPECT_EQ(most_seen(), 0U) << "it is dead";
  EXPECT_EQ(seen_by(bob), 50U) << "he never had a query";
}

TEST_F(Filtering, Rule35_AnEmptyListOfQueriesShowsOnlyWhatTheClientWrites) {
  server.set_interest(rig.connection_of(ann), {});
  EXPECT_EQ(most_seen(), 0U);
  give<Bag>(near, ann);
  world.add<game::Exact>(in(server, near));
  EXPECT_EQ(most_seen(), 0U);
  EXPECT_TRUE(ann.world().has<game::Exact>(in(ann, near)));
  server.set_interest(rig.connection_of(ann), {InterestQuery{}});
  EXPECT_EQ(most_seen(), 50U);
}

TEST_F(Filtering, Rule35_AQueryWithNoWriterNamedIsForTheTiedClientOrElseTheWriters) {
  const Entity avatar = spawn_avatar(0);
  world.tie(avatar, rig.connection_of(ann));
  world.assign_authority<game::Exact>(avatar, rig.connection_of(bob));
  EXPECT_EQ(most_seen(), 0U);
  EXPECT_TRUE(ann.world().entity_with(near));
  EXPECT_EQ(seen_by(bob), 50U);

  world.tie(avatar, world.connection());
  EXPECT_EQ(most_seen(), 0U);
  EXPECT_FALSE(ann.world().entity_with(near));
  EXPECT_EQ(seen_by(bob), 0U);
  EXPECT_TRUE(bob.world().entity_with(near));
}

TEST_F(Filtering, Rule35_ATiedEntityWithInterestFiltersBeforeItsClientHasTheControls) {
  const Entity avatar = spawn_avatar(component_id<game::Exact>);
  world.tie(avatar, rig.connection_of(ann));
  EXPECT_EQ(most_seen(), 0U);
  world.destroy(avatar);
  EXPECT_EQ(most_seen(), 0U) << "it died before she had them";
}

TEST_F(Filtering, Rule35_SoDoesOneThatDiesInItsFirstTick) {
  frame(server, [&](World&) {
    const Entity avatar = spawn_avatar(0);
    world.tie(avatar, rig.connection_of(ann));
    world.destroy(avatar);
  });
  EXPECT_EQ(most_seen(), 0U);
}

TEST_F(Filtering, ANegativeSizeIsRefusedWhereverItComesIn) {
  const Interest bad{{{.constraint = {.none_of = {{.sphere = Sphere{-1}}}}}}};
  const std::string cause = "a sphere's radius must be 0 or more, and is -1";
  EXPECT_MISUSE(world.spawn(bad), cause);
  EXPECT_MISUSE(world.add(in(server, near), bad), cause);
  EXPECT_MISUSE(server.set_interest(rig.connection_of(ann), bad.queries), cause);
  EXPECT_MISUSE(world.spawn(Interest{{{.constraint = {.box = Cuboid{{1, NAN, 1}}}}}}), "a box's size.y");
  EXPECT_MISUSE(world.spawn(Interest{{{.margin = -1}}}), "margin");
  EXPECT_THAT(world.spawn_from(make_template(bad)).error().message, HasSubstr(cause));
  EXPECT_THAT(rig.ask<CreateEntity>(server, {make_template(bad)}).message, HasSubstr(cause));
  EXPECT_THAT(rig.ask<QueryEntities>(server, {bad.queries[0].constraint}).message, HasSubstr(cause));

  const EntityId id = spawn(Interest{});
  write<Interest>(server, id) = bad;
  rig.tick();
  EXPECT_EQ(read<Interest>(server, id), Interest{});
  EXPECT_THAT(log.text(), HasSubstr(cause));
}

class Privacy : public Story {};

TEST_F(Privacy, AKeyReachesOnlyWorkersAndThoseThatAccessNames) {
  Client& worker = rig.join({.join_payload = "w worker"});
  Tape<ComponentRemoved<Persistent>> removals(ann);
  const EntityId plain = spawn(Persistent{});
  EXPECT_TRUE(ann.world().has<Persistent>(in(ann, plain)));
  write<Persistent>(server, plain).key = "ann@example.com";
  rig.tick(2);
  EXPECT_FALSE(ann.world().has<Persistent>(in(ann, plain)));
  EXPECT_THAT(removals.seen, ElementsAre(::testing::Field(&ComponentRemoved<Persistent>::last_value, Persistent{})));
  EXPECT_EQ(read<Persistent>(worker, plain).key, "ann@example.com");
  EXPECT_EQ(ann.world().checksum(), world.checksum());

  Access access;
  set_readers<Persistent>(access, {.any_of = {"identity:bob"}});
  world.add(in(server, plain), access);
  rig.tick(2);
  EXPECT_EQ(read<Persistent>(bob, plain).key, "ann@example.com");
  expect_all_in_step();
}

TEST_F(Privacy, AKeyReachesTheClientThatItsEntityIsTiedTo) {
  const EntityId id = spawn(Persistent{"ann@example.com"});
  world.tie(in(server, id), rig.connection_of(ann));
  rig.tick(2);
  EXPECT_EQ(read<Persistent>(ann, id).key, "ann@example.com");
  EXPECT_FALSE(bob.world().has<Persistent>(in(bob, id)));
  world.tie(in(server, id), world.connection());
  rig.tick(2);
  EXPECT_FALSE(ann.world().has<Persistent>(in(ann, id)));
  expect_all_in_step();
}

TEST_F(Privacy, AKeyThatComesAndGoesInOneTickIsNotSentEither) {
  RawClient spy(rig);
  spy.join("spy");
  const EntityId stripped = spawn(Persistent{});
  spy.tick(2);
  frame(server, [&](World& own) {
    write<Persistent>(server, stripped).key = "secret";
    own.remove<Persistent>(in(server, stripped));
  });
  frame(server, [](World& own) {
    const Entity entity = own.spawn(Health{}, Persistent{"secret"});
    own.emit(entity, Damaged{});
    own.destroy(entity);
  });
  spy.tick(2);
  EXPECT_THAT(spy.tick_bytes, ::testing::Not(HasSubstr("secret")));
}

TEST_F(Privacy, OnlyAChangeOfItsWriteRuleEndsAnAssignment) {
  Access access{.read = {.any_of = {"identity:ann"}}};
  set_writers<Health>(access, {.any_of = {"identity:ann"}});
  const EntityId id = spawn(Health{}, Bag{}, access);
  world.assign_authority<Health>(in(server, id), world.connection());
  rig.tick(5);

  write<Access>(server, id).read.any_of.push_back("identity:bob");
  set_writers<Bag>(write<Access>(server, id), {});
  rig.tick(5);
  EXPECT_EQ(world.authority_holder<Health>(in(server, id)), world.connection());
  set_writers<Health>(write<Access>(server, id), {.any_of = {"identity:bob"}});
  rig.tick(5);
  EXPECT_EQ(world.authority_holder<Health>(in(server, id)), rig.connection_of(bob));
}

TEST_F(Privacy, AWorkerThatMayWriteWhatItMayNotReadIsNamedInTheLog) {
  Access access{.read = {.any_of = {"red"}}};
  set_writers<Health>(access, {.any_of = {"worker"}});
  spawn(Health{}, access);
  rig.join({.join_payload = "w worker"});
  EXPECT_THAT(log.text(), HasSubstr("the worker w may write game.Health of entity 1 but may not read it"));

  access = {};
  set_writers<Bag>(access, {.any_of = {"worker"}});
  set_readers<Bag>(access, {.any_of = {"red"}});
  spawn(Bag{}, access);
  EXPECT_THAT(log.text(), HasSubstr("game.Bag of entity 2 but may not read it"));
}

}  // namespace
}  // namespace mayfly
