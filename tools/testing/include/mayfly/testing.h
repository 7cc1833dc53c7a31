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
#include "mayfly/testing/rig_calls.h"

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

/// The link between one client and the server. Its settings persist when the client reconnects.
class Link {
 public:
  /// The one-way latency, in each direction.
  void set_latency(Duration latency);
  /// Holds traffic back until release(), without losing any. A link that is held for long enough times out.
  void hold(Direction direction = Direction::Both);
  void release();
  /// Closes the connection without a Goodbye. Data already sent still arrives.
  void cut();

  /// Silently drops all of this connection's traffic from now on, as when a phone changes networks.
  void vanish();

  // A rig's quic:// is a stream and datagrams, with no encryption, and needs no certificate.

  /// `fate` is called for each datagram from the server, and returns the latency of each copy to deliver. An empty
  /// result drops the datagram. A null `fate` restores the link's latency.
  void set_datagram_fate(std::function<std::vector<Duration>()> fate);
  /// New connections over quic:// get no answer, as behind some firewalls.
  void block_udp(bool is_blocked = true);

 private:
  friend class Rig;
  friend class RoomRig;

  explicit Link(detail::VirtualHost& host) : host_(&host) {}

  detail::VirtualHost* host_;
};

/// A server and its clients in one process, on virtual time. They run the same code as over real sockets, and are
/// deterministic. Peers without a logger log only warnings and errors.
class Rig : public detail::RigCalls<Rig> {
 public:
  /// The server starts listening at once, on a virtual port.
  explicit Rig(const Schema& schema, ServerOptions options = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  [[nodiscard]] Server& server();
  [[nodiscard]] TimePoint now() const;

  /// Adds a client that has started to connect. Systems can be added before its first frame. Its URL is replaced by the
  /// server's, unless it is a replay:// URL.
  Client& add_client(ClientOptions options = {});
  /// With another version of the schema.
  Client& add_client(const Schema& schema, ClientOptions options = {});
  /// Adds a client and ticks until it is synchronized. Throws UsageError if it fails to join.
  Client& join(ClientOptions options = {});
  /// Destroys the client, as when a player quits.
  void remove_client(Client& client);

  /// The client's connection entity in the server's world, or null.
  [[nodiscard]] Entity connection_of(Client& client);
  [[nodiscard]] Link link(Client& client);

  /// For each tick, advances time by one server frame, and steps the server and then every client.
  void tick(int count = 1);
  /// Advances time without stepping any peer. Connections are still kept alive.
  void advance(Duration duration);

  /// Runs `body` between the peer's begin_frame() and end_frame(), so only systems with `runs_in_engine_loop` also run.
  /// No time passes.
  static void frame(Peer& peer, const std::function<void(World&)>& body = {});

  /// Returns one line for each difference between a client's world and what it should see of the server's, comparing
  /// rounded values. An update deferred by a budget or a rate cap counts as a difference.
  [[nodiscard]] std::vector<std::string> differences(Client& client);

 private:
  friend std::unique_ptr<detail::Network> detail::add_machine(Rig& rig, const std::string& address);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace testing
}  // namespace mayfly
