#include <stdexcept>

#include "support/raw_client.h"
#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {
namespace {

using detail::MessageKind;

Result<Identity> doorman(const JoinRequest& request) {
  if (request.payload == "banned") return Error{ErrorCode::PermissionDenied, "you are banned"};
  if (request.payload == "bomb") throw std::runtime_error("cannot parse");
  return Identity{request.payload};
}

class BadInput : public Story {
 protected:
  BadInput() : Story({.authenticate = doorman, .limits = {.max_message_bytes = 1000, .max_queued_bytes = 100'000}}) {}

  void TearDown() override {
    write<Bag>(server, id).label = "still running";
    rig.tick(2);
    expect_all_in_step();
  }

  void expect_end(RawClient& client, DisconnectReason reason, const char* text) {
    client.tick(2);
    ASSERT_TRUE(client.end());
    EXPECT_EQ(client.end()->reason, reason);
    EXPECT_THAT(client.end()->message, HasSubstr(text));
  }

  const EntityId id = spawn(Health{}, Bag{});
  RawClient stranger{rig};
};

TEST_F(BadInput, AnotherProtocolIsTurnedAway) {
  stranger.send_bytes("GET / HTTP/1.1\r\n\r\n");
  expect_end(stranger, DisconnectReason::ProtocolError, "does not speak");
}

TEST_F(BadInput, AnotherVersionIsToldBothVersions) {
  stranger.say_hello("x", 99);
  expect_end(stranger, DisconnectReason::VersionMismatch, "version 3 and the client version 99");
}

TEST_F(BadInput, AClientOfTheFirstReleaseIsToldToRebuild) {
  stranger.say_hello("x", 1);
  expect_end(stranger, DisconnectReason::VersionMismatch, "the client version 1: build both with the same Mayfly");
}

TEST_F(BadInput, ALaterClientGetsTheNewestVersionThatBothSpeak) {
  stranger.extras.set_oldest_protocol_version(2);
  stranger.say_hello("x", 99);
  stranger.tick(2);
  EXPECT_EQ(stranger.welcome.protocol_version(), detail::protocol_version);
}

TEST_F(BadInput, ASlowHandshakeEnds) {
  stranger.say_hello("x");
  stranger.tick(500);
  expect_end(stranger, DisconnectReason::TimedOut, "handshake");
}

TEST_F(BadInput, AnOversizedMessageIsRefusedAtItsHeader) {
  stranger.join("x");
  stranger.send_bytes("\x07\xff\xff\xff\xff\x7f");
  expect_end(stranger, DisconnectReason::LimitExceeded, "over the limit of 1000");
}

TEST_F(BadInput, AValueThatNoFieldCanHoldEndsTheConnection) {
  world.assign_authority<Health>(in(server, id), stranger.join("x"));
  stranger.tick(3);
  stranger.send(health_write(id, stranger.epoch(), 7));
  stranger.send(health_write(id, stranger.epoch(), std::int64_t{1} << 40));
  expect_end(stranger, DisconnectReason::ProtocolError, "malformed write");
  EXPECT_EQ(read<Health>(server, id).current, 7);
}

TEST_F(BadInput, TheAuthenticatorRefusesWithItsMessageOrByThrowing) {
  EXPECT_MISUSE(rig.join({.join_payload = "banned"}), "you are banned");
  EXPECT_MISUSE(rig.join({.join_payload = "bomb"}), "could not check who you are");
}

TEST_F(BadInput, ANameCannotForgeALogLine) {
  rig.join({.join_payload = "x\n[error] \x1b[2J"});
  EXPECT_THAT(log.text(), HasSubstr(R"(x\n[error] \x1b[2J joined)"));
}

TEST_F(BadInput, AClientThatReadsNothingIsDisconnected) {
  Tape<Disconnected> ends(server);
  stranger.join("x");
  for (int tick = 0; tick < 50; ++tick) {
    world.emit(in(server, id), Damaged{});
    write<Bag>(server, id).label.assign(10'000, static_cast<char>('a' + tick % 2));
    for (int event = 0; event < 1000; ++event) world.emit(in(server, id), Damaged{event});
    rig.tick();
  }
  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::LimitExceeded);
}

TEST_F(BadInput, DamagedFramesHarmNobodyElse) {
  for (const std::uint32_t seed : seeds(300)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Entity target = world.spawn(Health{}, Bag{});
    RawClient client(rig);
    world.assign_authority<Bag>(target, client.join(std::to_string(seed)));
    client.tick(3);

    wire::PeerFrame frame;
    wire::Write& write = *frame.add_writes();
    write.set_entity(world.id_of(target).value);
    write.set_component(1002);
    write.set_epoch(client.epoch());
    write.add_blob_changes()->set_value(*encode(Bag{.label = "label"}));
    wire::BlobChange& map = *write.add_blob_changes();
    map.set_blob(2);
    map.set_value(*encode(Bag{.items = {{"gem", 1}, {"orb", 2}}}));
    wire::Request& request = *frame.add_requests();
    request.set_command(1);
    request.set_payload(*encode(game::Amount{300}));

    std::string bytes = frame.SerializeAsString();
    if (seed > 1) dice.pick(bytes) = static_cast<char>(dice.bits());
    client.send(MessageKind::PeerFrame, bytes);
    client.tick(2);
    if (seed == 1) EXPECT_EQ(world.get<Bag>(target).items.size(), 2U);
    ASSERT_THAT(rig.differences(ann), IsEmpty());
    world.destroy(target);
  }
}

TEST(ServerOptions, OutOfRangeAreMisuse) {
  EXPECT_MISUSE(Server(game::schema(), {.position_precision = -1}), "position_precision");
  EXPECT_MISUSE(Server(game::schema(), {.timeout = 1ms}), "timeout must be");
  EXPECT_MISUSE(Server(game::schema(), {.loop = {.frames_per_second = 0}}), "frames_per_second");
}

}  // namespace
}  // namespace mayfly
