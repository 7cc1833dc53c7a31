#include "support/story.h"

namespace mayfly {
namespace {

using ::testing::Key;

class WorldCommands : public Story {
 protected:
  template <class C>
  CommandStatus status_of(typename C::Request request) {
    return rig.ask<C>(worker, std::move(request)).status;
  }

  Client& worker = rig.join({.join_payload = "hand worker"});
  const EntityId id = spawn(Health{.current = 1});
};

TEST_F(WorldCommands, ByDefaultAClientCanCreateDeleteAndTakeNothing) {
  const std::uint64_t before = world.checksum();
  for (const CommandStatus status : {rig.ask<CreateEntity>(ann, {}).status, rig.ask<DeleteEntity>(ann, id).status,
                                     rig.ask<ReserveIds>(ann, {1}).status, rig.ask<QueryEntities>(ann, {}).status,
                                     rig.ask<AddComponents>(ann, {id, make_template(Bag{})}).status,
                                     rig.ask<RemoveComponents>(ann, {id, component_ids<Health>()}).status,
                                     rig.ask<AssignAuthority>(ann, {id, component_ids<Health>(), "ann"}).status}) {
    EXPECT_EQ(status, CommandStatus::PermissionDenied);
  }
  EXPECT_EQ(world.checksum(), before);

  server.set_callers<QueryEntities>({});
  EXPECT_EQ(rig.ask<QueryEntities>(ann, {}).response.count, 1U);
}

TEST_F(WorldCommands, AQueryWithAShapeSeesTheMovesOfItsOwnTick) {
  server.set_callers<QueryEntities>({});
  const QueryEntitiesRequest near_origin{.constraint = {.sphere = Sphere{.radius = 10}}};
  const EntityId leaving = spawn(Position{.x = 9});
  const EntityId arriving = spawn(Position{.x = 900});
  const EntityId destroyed = spawn(Position{});
  const EntityId staying = spawn(Position{.z = -10});
  // The first builds the spatial index, and the second uses it.
  EXPECT_EQ(rig.ask<QueryEntities>(ann, near_origin).response.count, 3U);
  EXPECT_EQ(rig.ask<QueryEntities>(ann, near_origin).response.count, 3U);

  const Tape<CommandResponses<QueryEntities>> responses(server);
  write<Position>(server, leaving).x = 11;
  write<Position>(server, arriving).x = 1;
  world.destroy(in(server, destroyed));
  const EntityId spawned = world.id_of(world.spawn(Position{.y = 5}));
  world.request<QueryEntities>(near_origin);
  rig.tick(2);
  std::vector<EntityId> found;
  for (const auto& [entity, values] : responses.seen.at(0).response.entities) found.push_back({entity});
  EXPECT_THAT(found, ElementsAre(arriving, staying, spawned));
}

TEST_F(WorldCommands, CreateAnEntityThatIsThereWhenTheResponseIs) {
  Access access;
  set_writers<Bag>(access, only({"ann"}));
  Tape<ComponentAdded<Bag>> at_server(server);
  const EntityId made =
      rig.ask<CreateEntity>(worker,
                            {.entity = make_template(Bag{.label = "x"}, Position{1.234}, access), .tied_to = "ann"})
          .response;
  EXPECT_EQ(read<Position>(worker, made).x, 1.23);
  EXPECT_EQ(read<Bag>(server, made).label, "x");
  EXPECT_EQ(at_server.seen.size(), 1U);
  EXPECT_TRUE(ann.world().has_authority<Bag>(in(ann, made)));

  rig.remove_client(ann);
  rig.tick(2);
  EXPECT_FALSE(in(worker, made));
}

TEST_F(WorldCommands, WorkFromTheServersOwnWorldToo) {
  const EntityId made = rig.ask<CreateEntity>(server, {make_template(Health{.current = 3})}).response;
  EXPECT_EQ(write<Health>(server, made).current, 3);
  EXPECT_TRUE(rig.ask<DeleteEntity>(server, made).ok());
  rig.tick();
  expect_all_in_step();
}

TEST_F(WorldCommands, ABadRequestChangesNothing) {
  const std::uint64_t before = world.checksum();
  EntityTemplate unknown = make_template(Bag{});
  unknown.components[4242];
  EntityTemplate malformed = make_template(Position{});
  malformed.components[component_id<Bag>] = "\x0a\x05x";
  EXPECT_THAT(rig.ask<CreateEntity>(worker, {unknown}).message, HasSubstr("no component 4242"));
  EXPECT_THAT(rig.ask<AddComponents>(worker, {id, malformed}).message, HasSubstr("game.Bag"));
  EXPECT_THAT(rig.ask<AddComponents>(worker, {id, make_template(Position{}, Health{})}).message, HasSubstr("already"));
  EXPECT_EQ(status_of<RemoveComponents>({id, component_ids<Health, Bag>()}), CommandStatus::NotFound);
  EXPECT_EQ(status_of<CreateEntity>({.tied_to = "nobody"}), CommandStatus::NotFound);
  EXPECT_EQ(status_of<ReserveIds>({0}), CommandStatus::ApplicationError);
  EXPECT_EQ(world.checksum(), before);
}

TEST_F(WorldCommands, AReservedIdIsItsOwnersAndIsUsedOnce) {
  Client& other = rig.join({.join_payload = "other worker"});
  const std::uint64_t first = rig.ask<ReserveIds>(worker, {3}).response.first.value;
  EXPECT_EQ(spawn().value, first + 3);
  EXPECT_EQ(rig.ask<CreateEntity>(other, {.id = {first}}).status, CommandStatus::PermissionDenied);
  for (const std::uint64_t reserved : {first + 1, first + 2, first}) {
    EXPECT_EQ(rig.ask<CreateEntity>(worker, {.id = {reserved}}).response.value, reserved);
    EXPECT_EQ(status_of<DeleteEntity>({reserved}), CommandStatus::Success);
    EXPECT_EQ(status_of<CreateEntity>({.id = {reserved}}), CommandStatus::PermissionDenied);
  }
}

TEST_F(WorldCommands, AddRemoveAndAssign) {
  EXPECT_EQ(status_of<AddComponents>({id, make_template(Bag{.open = true})}), CommandStatus::Success);
  EXPECT_EQ(status_of<AssignAuthority>({id, component_ids<Bag>(), "bob"}), CommandStatus::Success);
  EXPECT_EQ(status_of<RemoveComponents>({id, component_ids<Health, Health>()}), CommandStatus::Success);
  EXPECT_TRUE(write<Bag>(bob, id).open);
  EXPECT_FALSE(bob.world().has<Health>(in(bob, id)));

  set_writers<Bag>(world.add<Access>(in(server, id)), only({"bob"}));
  EXPECT_EQ(status_of<AssignAuthority>({id, component_ids<Bag>(), "ann"}), CommandStatus::PermissionDenied);
}

TEST_F(WorldCommands, AWriteAndADeletionInOneFrameLeaveTheLastValue) {
  give<Health>(id, worker);
  Tape<ComponentRemoved<Health>> at_server(server);
  Tape<ComponentRemoved<Health>> at_bob(bob);
  write<Health>(worker, id).current = 9;
  EXPECT_EQ(status_of<DeleteEntity>(id), CommandStatus::Success);
  EXPECT_EQ(at_server.seen.at(0).last_value.current, 9);
  EXPECT_EQ(at_bob.seen.at(0).last_value.current, 9);
}

TEST_F(WorldCommands, SeeOnlyWhatTheCallerMayRead) {
  Access private_bag;
  set_readers<Bag>(private_bag, only({"ann"}));
  const EntityId open = spawn(Position{}, Bag{}, Health{.current = 4}, private_bag);
  const EntityId closed = spawn(Position{}, Access{.read = only({"ann"})});
  spawn(Position{.x = 50});

  auto found = rig.ask<QueryEntities>(worker, {.constraint = {.sphere = Sphere{10}}}).response.entities;
  ASSERT_THAT(found, ElementsAre(Key(open.value)));
  EXPECT_THAT(found[open.value].components, ElementsAre(Key(component_id<Position>), Key(component_id<Health>)));
  EXPECT_EQ(find_in<Health>(found[open.value]), Health{.current = 4});
  EXPECT_EQ(rig.ask<QueryEntities>(worker, {.count_only = true}).response, QueryEntitiesResponse{.count = 3});
  EXPECT_EQ(status_of<DeleteEntity>(closed), CommandStatus::NotFound);
  EXPECT_EQ(status_of<RemoveComponents>({open, component_ids<Bag>()}), CommandStatus::NotFound);
}

TEST_F(WorldCommands, Rule27_ResultsDoNotPileUp) {
  world.spawn(Bag{.label = std::string(3'000'000, 'x')});
  rig.tick(30);
  Tape<CommandResponses<QueryEntities>> responses(worker);
  for (int query = 0; query < 3; ++query) worker.world().request<QueryEntities>({});
  rig.tick(50);
  using enum CommandStatus;
  EXPECT_THAT(statuses(responses.seen), ElementsAre(Success, Success, Overloaded));
}

TEST_F(WorldCommands, AChosenIdMustBeNew) {
  EXPECT_FALSE(world.spawn_from({}, id));
  EXPECT_FALSE(world.spawn_from({}, {std::uint64_t{1} << 63U}));
  EXPECT_EQ(world.id_of(world.spawn_from({}, {500}).value()).value, 500U);
  EXPECT_EQ(spawn().value, 501U);
}

}  // namespace
}  // namespace mayfly
