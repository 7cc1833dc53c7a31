#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mayfly/client.h"
#include "mayfly/server.h"

namespace mayfly {
namespace testing {
class Rig;
}

namespace detail {
class VirtualHost;
/// For tests of the protocol itself: another machine on the rig's network.
std::unique_ptr<Network> add_machine(testing::Rig& rig, const std::string& address = "127.0.0.1");
}  // namespace detail

namespace testing {

enum class Direction : std::uint8_t { ToServer = 1, ToClient = 2, Both = 3 };

/// The link between one client and the server. Its settings last across that client's connections.
class Link {
 public:
  /// Each way.
  void set_latency(Duration latency);
  /// Nothing arrives until release(), and nothing is lost. Held for long enough, it is a dead link.
  void hold(Direction direction = Direction::Both);
  void release();
  /// Breaks the connection with no goodbye. What was sent before still arrives.
  void cut();

  /// As when a phone changes networks: all on this connection is lost from now on, and neither end is told.
  void vanish();

  // A rig's quic:// is a stream and datagrams, with no encryption, and needs no certificate.

  /// `fate` is asked about each datagram from the server, and gives the latency of each copy that arrives: none loses
  /// it. Null gives them the link's latency again.
  void set_datagram_fate(std::function<std::vector<Duration>()> fate);
  /// New connections over quic:// get no answer, as behind some firewalls.
  void block_udp(bool is_blocked = true);

 private:
  friend class Rig;

  explicit Link(detail::VirtualHost& host) : host_(&host) {}

  detail::VirtualHost* host_;
};

/// A server and its clients in one process, on virtual time. They run the code that real sockets would drive, and the
/// same calls always give the same result. Peers without a logger log only warnings and errors.
class Rig {
 public:
  /// The server is listening at once, on no real socket.
  explicit Rig(const Schema& schema, ServerOptions options = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  [[nodiscard]] Server& server();
  [[nodiscard]] TimePoint now() const;

  /// A client that has started to connect, and to which systems can be added before its first frame. Its URL is the
  /// server's, unless it is a replay's.
  Client& add_client(ClientOptions options = {});
  /// With another version of the schema.
  Client& add_client(const Schema& schema, ClientOptions options = {});
  /// Adds a client and ticks until it has the world. Throws UsageError if it does not get in.
  Client& join(ClientOptions options = {});
  /// Destroys it, as when a player quits.
  void remove_client(Client& client);

  /// The entity that stands for a client in the server's world; null if it has none.
  [[nodiscard]] Entity connection_of(Client& client);
  [[nodiscard]] Link link(Client& client);

  /// For each tick, moves time on by one server frame, and steps the server and then every client.
  void tick(int count = 1);
  void run_for(Duration duration);
  /// Ticks until `done`. False if `limit` passed first.
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = std::chrono::seconds{30});
  /// Moves time on and steps nobody. Connections are still kept alive.
  void advance(Duration duration);

  /// Has a peer send a request, and ticks until its response has come. Use it in place of Client::ask(), which steps
  /// no server.
  template <ServerCommand C>
  CommandResponse<C> ask(Peer& peer, detail::Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(std::move(payload)));
  }

  template <Command C>
    requires(!ServerCommand<C>)
  CommandResponse<C> ask(Peer& peer, EntityId target, detail::Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(target, std::move(payload)));
  }

  /// Runs one frame of one peer, with `body` in place of its systems. No time passes.
  static void frame(Peer& peer, const std::function<void(World&)>& body = {});

  /// One line for each way in which a client's world differs from what it should see of the server's, in rounded
  /// values. Updates that a budget or a rate cap has put off count.
  [[nodiscard]] std::vector<std::string> differences(Client& client);

 private:
  friend std::unique_ptr<detail::Network> detail::add_machine(Rig& rig, const std::string& address);

  template <Command C>
  CommandResponse<C> await(Peer& peer, RequestId id) {
    detail::ResponseWatch<C> watch(peer.scene(), id);
    if (!run_until([&] { return watch.response.has_value(); }))
      detail::misuse({"no response came, not even a timeout: the peer is paused, replaying or not this rig's"});
    return std::move(*watch.response);
  }

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace testing
}  // namespace mayfly
