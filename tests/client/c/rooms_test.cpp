#include "c_client.h"
#include "staged_rooms.h"

namespace mayfly {
namespace {

class CApiRooms : public ::testing::Test, public Stage {
 protected:
  CApiRooms() : Stage(game::schema()) {}

  void run(const CClient& client, const std::function<void(const mayfly_frame&)>& body = {}) {
    client.tick(20, [&](const mayfly_frame& frame) {
      rooms.step();
      if (body) body(frame);
    });
  }

  /// Calls `check` with the one reply that must come.
  void await(std::uint64_t id, const std::function<void(const mayfly_room_reply&)>& check) {
    int count = 0;
    run(ann, [&](const mayfly_frame&) {
      for (const mayfly_room_reply& reply : ann.get(mayfly_room_replies)) {
        EXPECT_EQ(reply.id, id);
        check(reply);
        ++count;
      }
    });
    EXPECT_EQ(count, 1);
  }

  StagedRooms rooms{*this, game::schema()};
  CClient ann{*this, "ann", {.url = rooms.url().c_str()}};
};

TEST_F(CApiRooms, RoomsAreCreatedListedAndJoined) {
  const mayfly_property properties[] = {{"mode", "ranked", 0}, {"skill", nullptr, 1500}};
  const mayfly_room_request room{.size = sizeof room, .name = "Зал", .properties = {properties, 2}};
  await(ann.get(mayfly_create_room, &room),
        [](const mayfly_room_reply& reply) { EXPECT_EQ(reply.status, MAYFLY_OK) << reply.message.data; });

  const mayfly_range skill{"skill", 1400, 1600};
  const mayfly_room_request query{.size = sizeof query, .where = {properties, 1}, .within = {&skill, 1}};
  await(ann.get(mayfly_list_rooms, &query), [](const mayfly_room_reply& reply) {
    ASSERT_EQ(reply.rooms.count, 1U);
    const mayfly_room& listed = reply.rooms.items[0];
    EXPECT_EQ(text(listed.name) + text(listed.type) + listed.properties.items[0].text, "Залduelranked");
    EXPECT_EQ(listed.properties.items[1].number, 1500);
  });

  ann.call(mayfly_join, &query, nullptr);
  run(ann);
  EXPECT_EQ(text(ann.get(mayfly_get_connection)->room->name), "Зал");
  const mayfly_room_request other{.size = sizeof other, .name = "other", .create = MAYFLY_CREATE_ALWAYS};
  ann.call(mayfly_join, &other, nullptr);
  run(ann);
  EXPECT_THAT(ann.json(ann.get(mayfly_query, MAYFLY_METADATA, MAYFLY_LATEST).at(0).value), HasSubstr("other"));
}

TEST_F(CApiRooms, AJoinThatFailsAtOnceLeavesTheClientInItsRoom) {
  const mayfly_room_request first{.size = sizeof first, .name = "first", .create = MAYFLY_CREATE_IF_NONE};
  ann.call(mayfly_join, &first, nullptr);
  run(ann);
  const mayfly_room_request second{.size = sizeof second, .name = "second"};
  EXPECT_FAILS(mayfly_join(ann, &second, "ftp://nowhere"), MAYFLY_ERROR_INVALID_ARGUMENT, "ftp");
  run(ann, [](const mayfly_frame& frame) { EXPECT_FALSE(frame.disconnected); });

  ann.call(mayfly_disconnect);
  ann.call(mayfly_connect, nullptr, nullptr);
  run(ann);
  ASSERT_EQ(ann.get(mayfly_get_state), MAYFLY_CONNECTED);
  EXPECT_EQ(text(ann.get(mayfly_get_connection)->room->name), "first");
}

TEST_F(CApiRooms, Rule44_APartyClaimsItsSeatsWithATicket) {
  const mayfly_room_request party{
      .size = sizeof party, .name = "ours", .create = MAYFLY_CREATE_IF_NONE, .party_size = 2};
  std::string ticket;
  await(ann.get(mayfly_reserve_seats, &party), [&](const mayfly_room_reply& reply) { ticket = text(reply.ticket); });
  const CClient bob(*this, "bob", {.url = rooms.url().c_str()});
  mayfly_room_request claim{.size = sizeof claim, .name = "ours"};
  bob.call(mayfly_join, &claim, nullptr);
  std::int32_t reason = -1;
  run(bob, [&](const mayfly_frame& frame) { reason = frame.disconnected ? frame.disconnect_reason : reason; });
  EXPECT_EQ(reason, MAYFLY_REASON_SERVER_FULL);
  claim.ticket = ticket.c_str();
  bob.call(mayfly_join, &claim, nullptr);
  run(bob);
  EXPECT_EQ(bob.get(mayfly_get_state), MAYFLY_CONNECTED);

  claim = {.size = sizeof claim, .name = "nowhere"};
  await(ann.get(mayfly_reserve_seats, &claim),
        [](const mayfly_room_reply& reply) { EXPECT_EQ(reply.status, MAYFLY_ERROR_NOT_FOUND); });
}

}  // namespace
}  // namespace mayfly
