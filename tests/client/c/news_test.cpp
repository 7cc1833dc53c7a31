#include "c_client.h"
#include "next_game.mayfly.h"
#include "other_game.mayfly.h"
#include "server/server_access.h"

namespace mayfly {
namespace {

using CApiNews = CStory;
using ::testing::SizeIs;

TEST_F(CApiNews, Rule4_AnAddedComponentHasItsValuesAndNoUpdate) {
  const Entity entity = world.spawn(Health{7}, Position{1, 2, 3});
  rig.tick();
  world.write<Health>(entity).current = 8;
  ann.tick(1, [&](const mayfly_frame&) {
    const auto added = ann.get(mayfly_added_components, HEALTH);
    ASSERT_THAT(added, SizeIs(1));
    EXPECT_THAT(ann.get(mayfly_added_entities), ElementsAre(added[0].entity));
    EXPECT_EQ(ann.get(mayfly_get_entity_id, added[0].entity), world.id_of(entity).value);
    EXPECT_EQ(ann.number(added[0].value), 8);
    EXPECT_THAT(ann.get(mayfly_received_updates, HEALTH), IsEmpty());
  });
  EXPECT_THAT(ann.get(mayfly_added_components, HEALTH), IsEmpty());
  EXPECT_EQ(ann.get(mayfly_get_checksum), world.checksum());
}

TEST_F(CApiNews, Rule2_EachTickOfAFrameHasItsOwnUpdate) {
  const EntityId id = spawn(Bag{.label = "a label that is too long for a small string", .slots = {1}});
  write<Bag>(id).open = true;
  rig.tick();
  write<Bag>(id).slots = {4, 5};
  ann.tick(1, [&](const mayfly_frame&) {
    const auto updates = ann.get(mayfly_received_updates, BAG);
    ASSERT_THAT(updates, SizeIs(2));
    EXPECT_EQ(updates[0].tick + 1, updates[1].tick);
    EXPECT_EQ(*updates[0].changed, 0b10U);
    EXPECT_EQ(*updates[1].changed, 0b100U);
    EXPECT_TRUE(ann.get(mayfly_has_changed, updates[1].value, 3));
    EXPECT_FALSE(ann.get(mayfly_has_changed, updates[1].value, 2));
    EXPECT_EQ(ann.bytes(updates[0].value), encode(Bag{.open = true}).value());
    EXPECT_EQ(ann.bytes(updates[1].value), encode(Bag{.open = true, .slots = {4, 5}}).value());
  });
}

TEST_F(CApiNews, RowsOfOneBatchKeepTheirOwnChangedFields) {
  std::vector<EntityId> ids;
  for (int index = 0; index < 150; ++index) ids.push_back(world.id_of(world.spawn(Position{})));
  ann.tick(2);
  for (const EntityId id : ids)
    (id.value % 3 == 0 ? write<Position>(id).z : write<Position>(id).x) = static_cast<double>(id.value);
  ann.tick(1, [&](const mayfly_frame&) {
    const auto updates = ann.get(mayfly_received_updates, MAYFLY_POSITION);
    ASSERT_THAT(updates, SizeIs(150));
    std::vector<float> x(updates.size());
    ann.call(mayfly_get_column, updates[0].value, updates.size(), MAYFLY_FIELD(1), MAYFLY_FLOAT, x.data(),
             sizeof(float));
    for (std::size_t index = 0; index < updates.size(); ++index) {
      const std::uint64_t id = ann.get(mayfly_get_entity_id, updates[index].entity);
      EXPECT_EQ(*updates[index].changed, id % 3 == 0 ? 4U : 1U);
      EXPECT_EQ(x[index], id % 3 == 0 ? 0 : id);
    }
  });
}

TEST_F(CApiNews, Rules10And11_ARemovedEntityIsReadableForOneFrameWithItsLastEvent) {
  const EntityId id = spawn(Health{5});
  const mayfly_entity entity = ann.entity(id);
  world.emit(world.entity_with(id), Damaged{3});
  world.destroy(world.entity_with(id));
  ann.tick(1, [&](const mayfly_frame&) {
    EXPECT_EQ(ann.get(mayfly_get_entity_state, entity), MAYFLY_ENTITY_REMOVED);
    EXPECT_EQ(ann.get(mayfly_removed_entities).at(0).reason, MAYFLY_REMOVED_DELETED);
    EXPECT_EQ(ann.number(ann.get(mayfly_removed_components, HEALTH).at(0).value), 5);
    EXPECT_EQ(ann.number(ann.get(mayfly_get, entity, HEALTH, MAYFLY_LATEST)), 5);
    const mayfly_event hit = ann.get(mayfly_received_events, HEALTH, DAMAGED).at(0);
    EXPECT_EQ(hit.entity, entity);
    EXPECT_EQ(hit.tick, server.server_tick());
    EXPECT_EQ(ann.json(hit.value), R"({"amount": 3})");
    EXPECT_THAT(ann.get(mayfly_query, HEALTH, MAYFLY_LATEST), IsEmpty());
  });
  EXPECT_EQ(ann.get(mayfly_get_entity_state, entity), MAYFLY_ENTITY_STALE);
}

TEST_F(CApiNews, Rule29_AResumeKeepsHandlesAndLosesNoEvent) {
  const EntityId id = spawn(Health{5});
  const mayfly_entity entity = ann.entity(id);
  ann.machine->cut();
  ann.machine->outgoing().held = true;
  world.emit(world.entity_with(id), Damaged{1});
  std::set<std::int32_t> states;
  std::size_t hits = 0;
  ann.tick(100, [&](const mayfly_frame& frame) {
    EXPECT_FALSE(frame.disconnected);
    ann.machine->outgoing().held = frame.number < 20;
    states.insert(ann.get(mayfly_get_state));
    hits += ann.get(mayfly_received_events, HEALTH, DAMAGED).size();
  });
  EXPECT_THAT(states, ElementsAre(MAYFLY_CONNECTED, MAYFLY_RECONNECTING));
  EXPECT_EQ(hits, 1U);
  EXPECT_EQ(ann.entity(id), entity);
}

TEST_F(CApiNews, AFrameSaysHowTheConnectionBeganAndEnded) {
  const CClient bob(*this, "bob red");
  EXPECT_THAT(bob.get(mayfly_received_updates, HEALTH), IsEmpty());
  bob.call(mayfly_connect, nullptr, nullptr);
  std::string story;
  const auto note = [&](const mayfly_frame& frame) {
    if (frame.connected) story += "connected ";
    if (frame.synchronized) story += "synchronized ";
    if (frame.disconnected) story += std::to_string(frame.disconnect_reason) + text(frame.disconnect_message);
  };
  bob.tick(5, note);
  const mayfly_connection* connection = bob.get(mayfly_get_connection);
  EXPECT_EQ(text(connection->identity.name), "bob");
  EXPECT_EQ(text(connection->identity.attributes.items[0]), "red");
  EXPECT_GT(connection->server_tick, 0U);
  EXPECT_EQ(connection->room, nullptr);
  server.kick(connection_of("bob"), "go");
  bob.tick(3, note);
  EXPECT_EQ(story, "connected synchronized 12go");
}

TEST_F(CApiNews, AWriteThatCannotBeSentIsUndoneAndLogged) {
  const EntityId id = spawn(Interest{});
  give<Interest>(id);
  ann.call(mayfly_set_json, ann.value(id, MAYFLY_INTEREST),
           R"({"queries": [{"constraint": {"sphere": {"radius": -1}}}]})");
  std::string log;
  ann.tick(2, [&](const mayfly_frame& frame) {
    for (const mayfly_log_line& line : std::span(frame.log.items, frame.log.count))
      log += std::to_string(line.level) + text(line.text);
  });
  EXPECT_THAT(log, ::testing::StartsWith("4a write was undone, since mayfly.Interest"));
  EXPECT_EQ(ann.bytes(ann.value(id, MAYFLY_INTEREST)), "");
}

TEST_F(CApiNews, PollingTurnsUpdatesOff) {
  const EntityId id = spawn(Health{5});
  ann.call(mayfly_poll_only, HEALTH);
  write<Health>(id).current = 6;
  ann.tick(1, [&](const mayfly_frame&) {
    mayfly_updates updates;
    EXPECT_FAILS(mayfly_received_updates(ann, HEALTH, &updates), MAYFLY_ERROR_USAGE, "turned off");
    EXPECT_EQ(ann.number(ann.value(id, HEALTH)), 6);
  });
}

TEST_F(CApiNews, AClientWithAnotherVersionOfTheSchemaLeavesWhatItLacksAlone) {
  const CClient bob(*this, "bob", with_schema(next_game::schema()));
  EXPECT_EQ(bob.get(mayfly_find_type, "next_game.Vitality").component, HEALTH);
  bob.join();
  const EntityId id = spawn(Health{5, 9}, Bag{});
  give<Health>(id, "bob");
  bob.tick();
  bob.call(mayfly_set_json, bob.value(id, HEALTH), R"({"points": 6, "status": "known only here"})");
  bob.tick(2);
  EXPECT_EQ(read<Health>(id), (Health{6, 9}));
  mayfly_components bags;
  EXPECT_FAILS(mayfly_query(bob, BAG, MAYFLY_LATEST, &bags), MAYFLY_ERROR_NOT_FOUND, "no component 1002");
}

TEST_F(CApiNews, AClientKeepsItsFirstSchemaAndChecksLaterServersAgainstIt) {
  Server other = detail::ServerAccess::make(
      other_game::schema(), {.url = "tcp://127.0.0.1:0", .loop = {.clock = clock()}, .logger = Log::silent()},
      detail::add_machine(rig));
  other.listen().value();
  ann.call(mayfly_disconnect);
  ann.tick();
  ann.call(mayfly_connect, other.url().c_str(), nullptr);
  std::string end;
  ann.tick(5, [&](const mayfly_frame& frame) {
    other.step();
    if (frame.disconnect_reason == MAYFLY_REASON_SCHEMA_MISMATCH) end = text(frame.disconnect_message);
  });
  EXPECT_THAT(end, HasSubstr("Health"));
}

}  // namespace
}  // namespace mayfly
