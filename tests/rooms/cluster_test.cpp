// Three hosts in one process, on the NATS and PostgreSQL that with_services.sh starts.
#include <mayfly/players.h>

#include "net/descriptor_limit.h"
#include "rooms/live_host.h"
#include "support/scratch_folder.h"
#include "support/test_store.h"

namespace mayfly {
namespace {

using ::testing::SizeIs;

class Cluster : public ::testing::Test {
 protected:
  void start(HostingOptions options = {}, const std::function<void(Server&)>& set_up = {}) {
    test::erase_store();
    options.store.file = test::store_location();
    options.rooms.cluster.url = std::getenv("MAYFLY_TEST_CLUSTER");
    options.drain_time = 1min;
    while (hosts.size() < 3)
      urls.push_back(
          hosts.emplace_back(std::vector<RoomType>{{.name = "match", .set_up = set_up, .seats = 4}}, options).url());
    for (const std::string& url : urls) list(url);
  }

  std::vector<RoomInfo> list(const std::string& url) {
    Client& client = clients.add(url, "lister");
    return client.wait_for(client.rooms().list()).value();
  }
  static std::string host_of(Client& client) {
    return client.world().get<Connection>(client.world().connection()).address;
  }
  static RoomRequest named(const std::string& name) { return {.name = name, .create = CreateRoom::IfNone}; }

  test::ScratchFolder folder;
  std::deque<LiveHost> hosts;
  std::vector<std::string> urls;
  LiveClients clients;
};

TEST_F(Cluster, AnyHostListsEveryRoomAndRoomsGoToTheLeastLoadedThatIsNotDraining) {
  start();
  std::map<std::string, int> counts;
  for (int room = 0; room < 6; ++room)
    ++counts[host_of(clients.join(urls[0], "ann", named("room " + std::to_string(room))))];
  for (const std::string& url : urls) {
    EXPECT_EQ(counts[url], 2) << url;
    EXPECT_TRUE(clients.run_until([&] { return list(url).size() == 6; }));
  }
  hosts[1].drain();
  for (int room = 0; room < 6; ++room)
    EXPECT_NE(host_of(clients.join(urls[room % 3], "bob", named("later " + std::to_string(room)))), urls[1]);
}

TEST_F(Cluster, ClientsThatRaceOnDifferentHostsMakeNoTwinRooms) {
  start();
  for (int round = 0; round < 20; ++round) {
    const std::string mode = std::to_string(round);
    const RoomRequest room =
        round % 2 == 0 ? named(mode) : RoomRequest{.where = {{"mode", mode}}, .create = CreateRoom::IfNone};
    std::vector<Client*> racers;
    for (const std::string& url : urls) racers.push_back(&clients.add(url, mode + url));
    for (Client* racer : racers) ASSERT_TRUE(racer->join(room));
    ASSERT_TRUE(clients.run_until([&] { return std::ranges::all_of(racers, &Client::synchronized); }));
    for (Client* racer : racers) {
      EXPECT_EQ(racer->room()->name, racers[0]->room()->name) << round;
      EXPECT_EQ(host_of(*racer), host_of(*racers[0]));
    }
  }
  EXPECT_TRUE(clients.run_until([&] { return list(urls[0]).size() == 20; }));
}

TEST_F(Cluster, ACodeAndATicketWorkOnEveryHost) {
  start();
  Client& leader = clients.add(urls[0], "leader");
  const Seat seat =
      leader.wait_for(leader.rooms().reserve({.create = CreateRoom::Always, .is_private = true, .party_size = 3}))
          .value();
  for (const std::string& url : urls) {
    EXPECT_EQ(clients.join(url, url, {.name = seat.room.name, .ticket = seat.ticket}).room()->name, seat.room.name);
    EXPECT_EQ(clients.join(url, "guest", {.code = seat.room.code}).room()->name, seat.room.name);
    EXPECT_THAT(list(url), IsEmpty());
  }
}

TEST_F(Cluster, Rule45_LoggingInOnAnotherHostTakesTheCharacterOverWithItsLastChange) {
  start({}, [](Server& room) {
    room.scene().add_system<PlayerSystem>(
        [](World& world, Entity, const Identity& who) { return world.spawn(Health{}, Persistent{who.name}); });
    room.scene()
        .on<UpdateFrame>([&world = room.world()](const UpdateFrame&) {
          for (const auto& [caller, avatar, requests] : world.query<Avatar, CommandRequests<Ping>>())
            requests.front().respond({++world.write<Health>(avatar.player).current});
        })
        .detach();
  });
  std::set<std::string> visited;
  Client* last = nullptr;
  for (int login = 1; login <= 9; ++login) {
    Client& ann = clients.join(urls[0], "ann", named(std::to_string(login)));
    visited.insert(host_of(ann));
    EXPECT_EQ(ann.ask<Ping>({}).response.value, login);
    EXPECT_TRUE(last == nullptr || clients.run_until([&] { return last->state() == ClientState::Disconnected; }));
    last = &ann;
  }
  EXPECT_THAT(visited, SizeIs(3));
  hosts.clear();
  EXPECT_THAT(test::read_store(), SizeIs(1));
}

TEST_F(Cluster, Rule44_AThousandRacingJoinsNeverOverfillARoomOrSplitAParty) {
  detail::raise_descriptor_limit();
  start(for_a_crowd());
  race_for_seats(urls, seeds(1).front());
}

}  // namespace
}  // namespace mayfly
