// Clients and servers whose URLs have names, on loopback.

#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>

#include "networks/game_on_sockets.h"
#include "networks/mock_resolver.h"
#include "support/shared_library.h"

namespace mayfly::test {
namespace {

class Names : public GameOnSockets {
 protected:
  static void name(const std::vector<std::string>& addresses) {
    set_name_server([addresses](const std::string&, Family) { return addresses; });
  }

  /// Takes the server's port on that address, and never answers.
  void stay_silent_on(const std::string& host) {
    const asio::ip::address address = asio::ip::make_address(host);
    if (GetParam() == "quic") return void(silent_udp.emplace_back(io, asio::ip::udp::endpoint(address, port)));
    asio::ip::tcp::acceptor& acceptor = silent_tcp.emplace_back(io, asio::ip::tcp::endpoint(address, port).protocol());
    acceptor.bind({address, port});
    // Linux ignores connections once the backlog is full.
    acceptor.listen(0);
    backlog.emplace_back(io).connect({address, port});
  }

  asio::io_context io;
  std::list<asio::ip::udp::socket> silent_udp;
  std::list<asio::ip::tcp::acceptor> silent_tcp;
  std::list<asio::ip::tcp::socket> backlog;
};

TEST_P(Names, SilentAddressesDoNotStopAJoin) {
  ASSERT_TRUE(listen({"127.0.0.1"}));
  for (const char* host : {"127.0.0.2", "127.0.0.3"}) stay_silent_on(host);
  name({"127.0.0.2", "127.0.0.3", "127.0.0.1"});
  EXPECT_TRUE(joins("game.test"));
  EXPECT_EQ(server->world().query<Connection>().count(), 1);
}

TEST_P(Names, AJoinFailsWhenEveryAddressRefuses) {
  ASSERT_TRUE(listen({"127.0.0.1"}));
  name({"127.0.0.2", "127.0.0.3"});
  Tape<Disconnected> ends(connect("game.test"));
  ASSERT_TRUE(run_until([&] { return !ends.seen.empty(); }));
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ConnectFailed);
  EXPECT_THAT(ends.seen[0].message, HasSubstr("refused"));
}

TEST_P(Names, AClientIsDestroyedWhileItsLookUpStalls) {
  const Stall stall;
  set_name_server([stall](const std::string&, Family) { return stall.wait(), std::vector<std::string>{"127.0.0.1"}; });
  connect(GetParam() + ".stalled.test");
  ASSERT_TRUE(run_until([&] { return stall.waiting() == 3; }));
  clients.clear();
  EXPECT_EQ(stall.waiting(), 3);
  stall.release();
  EXPECT_TRUE(eventually([&] { return stall.waiting() == 0; }));
}

TEST_P(Names, AServerListensOnEachAddressThatTheMachineHas) {
  name({"192.0.2.1", "127.0.0.2", "2001:db8::1", "127.0.0.3", "127.0.0.2"});
  ASSERT_TRUE(listen({"game.test"}));
  EXPECT_TRUE(joins("127.0.0.2"));
  EXPECT_TRUE(joins("127.0.0.3"));
  EXPECT_FALSE(joins("127.0.0.1"));
  if (GetParam() != "tcp") EXPECT_TRUE(server->reload_keys());
}

TEST_P(Names, AServerListensOnNoneIfOneIsTakenOrNoneIsItsOwn) {
  ASSERT_TRUE(listen({"127.0.0.1"}));
  stay_silent_on("127.0.0.3");
  name({"127.0.0.2", "127.0.0.3"});
  EXPECT_EQ(listen({"game.test"}, port).error().code, ErrorCode::AddressUnavailable);
  EXPECT_FALSE(joins("127.0.0.2"));
  name({"192.0.2.1", "2001:db8::1"});
  EXPECT_EQ(listen({"game.test"}).error().code, ErrorCode::AddressUnavailable);
}

RUN_ON_EACH_SCHEME(Names);

TEST(Unloading, ALibraryStaysMappedUntilItsAbandonedLookUpEnds) {
  static const Stall stall;
  SharedLibrary(STALLED_PLUGIN).function<void(void (*)())>("abandon_look_up")([] { Stall(stall).wait(); });
  EXPECT_TRUE(SharedLibrary::is_loaded(STALLED_PLUGIN));
  stall.release();
  EXPECT_TRUE(eventually([] { return !SharedLibrary::is_loaded(STALLED_PLUGIN); }));
}

}  // namespace
}  // namespace mayfly::test
