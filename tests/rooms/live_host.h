#pragma once

#include <deque>
#include <thread>

#include "mayfly/rooms.h"
#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {

/// A room host on real sockets and threads.
class LiveHost {
 public:
  LiveHost(std::vector<RoomType> types, HostingOptions options)
      : host_(game::schema(), std::move(types), for_test(std::move(options))) {
    host_.listen().value();
    thread_ = std::jthread([this] { EXPECT_TRUE(host_.run()); });
  }
  LiveHost(const LiveHost&) = delete;
  LiveHost& operator=(const LiveHost&) = delete;
  ~LiveHost() { host_.stop(); }

  [[nodiscard]] const std::string& url() const { return host_.url(); }
  void drain() { host_.drain(); }

 private:
  static HostingOptions for_test(HostingOptions options) {
    if (options.server.url == ServerOptions().url) options.server.url = "tcp://127.0.0.1:0";
    if (!options.server.logger) options.server.logger = Log::silent();
    options.server.authenticate = grant_what_is_asked;
    options.server.handle_signals = false;
    return options;
  }

  RoomHost host_;
  std::jthread thread_;
};

/// Clients on real sockets, which one thread steps.
class LiveClients {
 public:
  Client& add(const std::string& url, const std::string& name, ClientOptions options = {}) {
    options.url = url;
    options.join_payload = name;
    options.logger = Log::silent();
    options.handle_signals = false;
    return clients_.emplace_back(game::schema(), std::move(options));
  }

  Client& join(const std::string& url, const std::string& name, const RoomRequest& room, ClientOptions options = {}) {
    Client& client = add(url, name, std::move(options));
    EXPECT_TRUE(client.join(room));
    EXPECT_TRUE(run_until([&] { return client.synchronized(); })) << name;
    return client;
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& done) {
    for (const auto deadline = std::chrono::steady_clock::now() + 60s; !done(); std::this_thread::sleep_for(2ms)) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      for (Client& client : clients_) client.step();
    }
    return true;
  }

 private:
  std::deque<Client> clients_;
};

/// Rule 44: 1,000 players, alone and in parties, ask these hosts for a room of four seats at the same time.
inline void race_for_seats(const std::vector<std::string>& urls, std::uint32_t seed) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  struct Party {
    std::vector<Client*> members;
    std::optional<Pending<Seat>> seat;
  };
  Dice dice(seed);
  LiveClients clients;
  std::vector<Party> parties;
  for (int count = 0; count < 1000;) {
    Party& party = parties.emplace_back();
    for (int size = dice.one_in(2) ? 1 : 2 + dice.below(3); size > 0 && count < 1000; --size)
      party.members.push_back(&clients.add(dice.pick(urls), std::to_string(count++), {.timeout = 60s}));
  }
  for (Party& party : parties) {
    const RoomRequest request{.create = CreateRoom::IfNone,
                              .party_size = static_cast<std::uint32_t>(party.members.size())};
    if (request.party_size == 1) ASSERT_TRUE(party.members[0]->join(request));
    if (request.party_size > 1) party.seat = party.members[0]->rooms().reserve(request);
  }
  const auto is_settled = [](Party& party) {
    if (party.seat && !party.seat->ready()) return false;
    if (const auto seat = std::exchange(party.seat, std::nullopt)) {
      for (Client* member : party.members) EXPECT_TRUE(member->join(seat->result().value()));
    }
    return std::ranges::all_of(
        party.members, [](Client* each) { return each->synchronized() || each->state() == ClientState::Disconnected; });
  };
  ASSERT_TRUE(clients.run_until([&] { return std::ranges::count_if(parties, is_settled) == std::ssize(parties); }));

  std::map<std::string, std::uint32_t> players;
  for (const Party& party : parties) {
    for (const Client* member : party.members) {
      ASSERT_TRUE(member->synchronized());
      EXPECT_EQ(member->room()->name, party.members[0]->room()->name);
      EXPECT_LE(++players[member->room()->name], 4U);
    }
  }
  EXPECT_LE(players.size(), 320U) << "250 would be a perfect packing";
  Client& lister = *parties[0].members[0];
  EXPECT_TRUE(clients.run_until([&] {
    std::map<std::string, std::uint32_t> listed;
    for (const RoomInfo& room : std::vector(lister.wait_for(lister.rooms().list()).value()))
      listed[room.name] = room.taken;
    return listed == players;
  }));
  std::cout << "1,000 players are in " << players.size() << " rooms\n";
}

/// For a test in which many clients come from one address to a machine that is short of CPU.
inline HostingOptions for_a_crowd(HostingOptions options = {}) {
  options.server.timeout = 60s;
  options.server.limits.max_handshake_time = 60s;
  options.server.loop.frames_per_second = 5;
  return options;
}

}  // namespace mayfly
