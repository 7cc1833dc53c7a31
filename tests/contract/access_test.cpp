#include <set>

#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

using ::testing::Not;

const Rule red{.any_of = {"red"}};

class AccessRules : public Story {
 protected:
  void set_attributes(Client& client, std::vector<std::string> attributes) {
    server.set_attributes(rig.connection_of(client), std::move(attributes));
  }

  static Access red_bag() {
    Access access;
    set_readers<Bag>(access, red);
    return access;
  }
};

/// Every entity and component that some ticks mention in any way.
struct Mentions {
  explicit Mentions(const std::vector<wire::Tick>& ticks) {
    for (const wire::Tick& tick : ticks) {
      add_differences(tick.added_entities());
      entities.insert(tick.deleted_entities().begin(), tick.deleted_entities().end());
      entities.insert(tick.departed_entities().begin(), tick.departed_entities().end());
      for (const auto& changes : tick.components()) {
        components.insert(changes.component());
        for (const auto& rows : changes.added()) add_differences(rows.entities());
      }
      add_addressed(tick.events());
      add_addressed(tick.requests());
      add_addressed(tick.refusals());
      add_addressed(tick.authority_changes());
    }
  }

  void add_differences(const auto& differences) {
    std::uint64_t entity = 0;
    for (const std::int64_t difference : differences) entities.insert(entity += difference);
  }

  void add_addressed(const auto& items) {
    for (const auto& item : items) {
      entities.insert(item.entity());
      components.insert(item.component());
    }
  }

  std::set<std::uint64_t> entities;
  std::set<std::uint32_t> components;
};

TEST_F(AccessRules, Rule13_NothingHiddenIsInTheByteStream) {
  RawClient spy(rig);
  const Entity connection = spy.join("spy");
  Access hidden_parts = red_bag();
  set_readers<Health>(hidden_parts, red);
  const Entity open = world.spawn(Metadata{.name = "public"}, Bag{.label = "secret 1"}, Health{}, hidden_parts);
  const Entity closed = world.spawn(Metadata{.name = "secret 2"}, Position{}, Health{}, Access{.read = red});
  const std::uint64_t open_id = world.id_of(open).value;
  spy.tick(2);

  world.write<Bag>(open).label = "secret 3";
  world.write<Position>(closed).x = 1;
  for (const Entity entity : {open, closed}) {
    world.emit(entity, Damaged{}, {.audience = {"identity:spy"}});
    world.assign_authority<Health>(entity, connection);
    world.request<Heal>(entity, {});
  }
  spy.tick(3);
  world.remove<Bag>(open);
  world.destroy(closed);
  world.destroy(world.spawn(Metadata{.name = "secret 4"}, Access{.read = red}));
  spy.tick(2);

  const Mentions mentions(spy.ticks);
  EXPECT_THAT(mentions.entities, ElementsAre(open_id));
  EXPECT_THAT(mentions.components, ElementsAre(component_id<Metadata>));
  EXPECT_THAT(spy.tick_bytes, ::testing::AllOf(HasSubstr("public"), Not(HasSubstr("secret")), Not(HasSubstr("red"))));
  EXPECT_THAT(log.text(), HasSubstr("spy was not given game.Health of entity 1"));
}

TEST_F(AccessRules, Rule13_AccessIsCheckedWhenSending) {
  const EntityId id = spawn(Health{.current = 1});
  Tape<ReceivedEvents<Damaged>> events(ann);
  frame(server, [&](World&) {
    write<Health>(server, id).current = 2;
    world.emit(in(server, id), Damaged{});
    world.add(in(server, id), Access{.read = red});
  });
  frame(ann, [&](World& view) {
    EXPECT_EQ(view.get<EntityRemoved>(in(ann, id)).reason, RemovalReason::OutOfView);
    EXPECT_EQ(read<Health>(ann, id).current, 1);
    EXPECT_FALSE(view.has<ReceivedEvents<Damaged>>(in(ann, id)));
  });
}

TEST_F(AccessRules, Rule13_RevokingReadAccessFirstRevokesAuthority) {
  set_attributes(ann, {"red"});
  const EntityId id = spawn(Bag{}, red_bag());
  give<Bag>(id, ann);
  frame(server, [&](World&) { set_attributes(ann, {"blue"}); });
  EXPECT_EQ(world.authority_holder<Bag>(in(server, id)), world.connection());

  write<Bag>(ann, id).label = "too late";
  frame(ann, [&](World& view) {
    EXPECT_THAT(items<AuthorityChanges<Bag>>(view, in(ann, id)), ElementsAre(Authority::NotAuthoritative));
    EXPECT_TRUE(view.has<ComponentRemoved<Bag>>(in(ann, id)));
    EXPECT_THAT(view.get<Connection>(view.connection()).identity.attributes, ElementsAre("blue", "identity:ann"));
  });
  rig.tick();
  EXPECT_EQ(read<Bag>(server, id).label, "");
}

TEST_F(AccessRules, Rule13_AQueryCannotFindWhatIsHidden) {
  Access access = red_bag();
  set_readers<Position>(access, red);
  const EntityId id = spawn(Position{}, Bag{}, access);
  server.set_interest(rig.connection_of(ann),
                      {{.constraint = {.sphere = Sphere{10}}}, {.constraint = {.components = component_ids<Bag>()}}});
  rig.tick(2);
  EXPECT_FALSE(in(ann, id));
  set_attributes(ann, {"red"});
  rig.tick();
  EXPECT_TRUE(ann.world().has<Bag>(in(ann, id)));
}

TEST_F(AccessRules, Rule25_WhatCannotBeReadIsNotFoundJustAsWhatIsNotThere) {
  Access hidden_health;
  set_readers<Health>(hidden_health, red);
  Tape<CommandResponses<Heal>> responses(ann);
  for (const EntityId id : {EntityId{999}, spawn(Health{}, Access{.read = red}), spawn(Health{}, hidden_health)}) {
    ann.world().request<Heal>(id, {});
  }
  rig.tick(2);
  ASSERT_EQ(responses.seen.size(), 3U);
  for (const auto& response : responses.seen) {
    EXPECT_EQ(response.status, CommandStatus::NotFound);
    EXPECT_EQ(response.message, responses.seen[0].message);
  }
}

TEST_F(AccessRules, Rule23_ACommandCanBeKeptToSomeCallers) {
  Access access;
  set_callers<Heal>(access, {.any_of = {"medic", "admin"}, .all_of = {"red"}});
  server.set_callers<Ping>(red);
  const EntityId id = spawn(Health{}, access);
  const Subscription healing = answer_with_double<Heal>(server);
  const Subscription ponging = answer_with_double<Ping>(server);
  Tape<CommandResponses<Heal>> heals(ann);
  Tape<CommandResponses<Ping>> pings(ann);
  for (const std::vector<std::string>& attributes : {std::vector<std::string>{"medic"}, {"red"}, {"red", "medic"}}) {
    set_attributes(ann, attributes);
    ann.world().request<Heal>(id, {});
    ann.world().request<Ping>({});
    rig.tick(2);
  }
  using enum CommandStatus;
  EXPECT_THAT(statuses(heals.seen), ElementsAre(PermissionDenied, PermissionDenied, Success));
  EXPECT_THAT(statuses(pings.seen), ElementsAre(PermissionDenied, Success, Success));
}

TEST_F(AccessRules, AWriteRuleGivesAuthorityAndTakesItBack) {
  Access access;
  set_writers<Health>(access, red);
  const EntityId id = spawn(Health{}, access);
  Tape<AuthorityChanges<Health>> changes(ann);
  set_attributes(ann, {"red"});
  rig.tick(3);
  EXPECT_TRUE(ann.world().has_authority<Health>(in(ann, id)));

  assign<Health>(id, bob);
  rig.tick(3);
  EXPECT_TRUE(ann.world().has_authority<Health>(in(ann, id)));

  write<Access>(server, id) = {};
  rig.tick(3);
  EXPECT_THAT(changes.seen,
              ElementsAre(Authority::Authoritative, Authority::LossImminent, Authority::NotAuthoritative));
  EXPECT_TRUE(world.has_authority<Health>(in(server, id)));
}

TEST_F(AccessRules, AccessItselfIsSeenOnlyByItsWriter) {
  const EntityId id = spawn(Access{});
  give<Access>(id, ann);
  EXPECT_FALSE(bob.world().has<Access>(in(bob, id)));
  EXPECT_EQ(bob.world().checksum(), world.checksum());
  write<Access>(ann, id).read = only({"ann"});
  rig.tick(3);
  EXPECT_FALSE(in(bob, id));
}

}  // namespace
}  // namespace mayfly
