#include <atomic>

#include "end_to_end/transports.h"
#include "net/descriptor_limit.h"
#include "rooms/live_host.h"
#include "support/keys.h"

namespace mayfly {
namespace {

RoomRequest named(const std::string& name) { return {.name = name, .create = CreateRoom::IfNone}; }

/// Each room counts its ticks in a Health, announces each with an event, and hangs in a Ping while `hangs` is set.
RoomType counting_rooms(std::shared_ptr<std::atomic<bool>> hangs = std::make_shared<std::atomic<bool>>()) {
  return {.name = "match", .set_up = [hangs](Server& room) {
            World& world = room.world();
            room.scene()
                .on<UpdateFrame>([&world, hangs, clock = world.spawn(Health{})](const UpdateFrame&) {
                  world.emit(clock, Damaged{++world.write<Health>(clock).current});
                  for (const auto& [caller, requests] : world.query<CommandRequests<Ping>>()) {
                    hangs->wait(true);
                    for (const auto& request : requests) request.respond(request.payload);
                  }
                })
                .detach();
          }};
}

using RoomSockets = TransportTest;

TEST_P(RoomSockets, PlayersMoveBetweenRoomsOnOnePortAndResumeWithNoEventLost) {
  const Keys keys({"game.example"});
  const LiveHost host({counting_rooms()}, {.server = keys.over(GetParam(), {})});
  const std::unique_ptr<Relay> relay = make_relay(host.url(), "127.0.0.2");
  const ClientOptions options{.trust = {.authority_file = keys.tls.certificate_file, .server_name = "game.example"},
                              .timeout = 2s};
  LiveClients clients;
  for (int count = 0; count < 6; ++count)
    clients.join(host.url(), std::to_string(count), named(std::to_string(count % 3)), options);
  Client& ann = clients.add(relay->url(), "ann", options);
  const auto run_until = [&](const std::function<bool()>& done) {
    return clients.run_until([&] { return relay->step(), done(); });
  };
  for (const char* room : {"0", "1"}) {
    ASSERT_TRUE(ann.join(named(room)));
    ASSERT_TRUE(run_until([&] { return ann.synchronized(); }));
    const Tape<Disconnected> ends(ann);
    const Tape<ReceivedEvents<Damaged>> events(ann);
    ASSERT_TRUE(run_until([&] { return events.seen.size() > 5; }));
    relay->cut();
    ASSERT_TRUE(run_until([&] { return events.seen.size() > 40; }));
    EXPECT_EQ(events.seen.back().amount - events.seen.front().amount + 1, std::ssize(events.seen));
    EXPECT_THAT(ends.seen, IsEmpty());
    EXPECT_EQ(ann.room()->name, room);
  }
}

TEST_P(RoomSockets, TheCertificateMustHaveTheNameThatTheClientGives) {
  if (GetParam() == "tcp") GTEST_SKIP() << "it has no certificate";
  const Keys keys({"game.example", "127.0.0.1"});
  const LiveHost host({counting_rooms()}, {.server = keys.over(GetParam(), {})});
  LiveClients clients;
  Client& client = clients.add(
      host.url(), "ann", {.trust = {.authority_file = keys.tls.certificate_file, .server_name = "other.example"}});
  EXPECT_THAT(client.wait_for(client.rooms().list()).error().message, HasSubstr("mismatch"));
}

RUN_ON_EACH_TRANSPORT(RoomSockets);

TEST(RoomThreads, Rule43_ARoomThatHangsIsGivenUpAloneEvenOnOneThread) {
  const auto hangs = std::make_shared<std::atomic<bool>>(true);
  const test::ScratchFolder folder;
  const LiveHost host({counting_rooms(hangs)},
                      {.server = {.capture = {.file = "game.mayfly"}}, .rooms = {.threads = 1, .hang_limit = 2s}});
  LiveClients clients;
  Client& ann = clients.join(host.url(), "ann", named("stuck"));
  Client& bob = clients.join(host.url(), "bob", named("fine"));
  const Tape<Disconnected> ends(ann);
  const Tape<ReceivedEvents<Damaged>> events(bob);
  ann.world().request<Ping>({});
  ASSERT_TRUE(clients.run_until([&] { return !ends.seen.empty(); }));
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::RoomFailed);
  EXPECT_GT(events.seen.size(), 20U);

  ASSERT_TRUE(ann.join(named("stuck")));
  ASSERT_TRUE(clients.run_until([&] { return ann.synchronized(); }));
  *hangs = false;
  hangs->notify_all();
  EXPECT_EQ(ann.ask<Ping>({7}).response.value, 7);
  EXPECT_EQ(bob.ask<Ping>({8}).response.value, 8);
}

TEST(RoomThreads, Rule44_AThousandRacingJoinsNeverOverfillARoomOrSplitAParty) {
  detail::raise_descriptor_limit();
  const LiveHost host({{.name = "match", .seats = 4}}, for_a_crowd());
  race_for_seats({host.url()}, seeds(1).front());
}

}  // namespace
}  // namespace mayfly
