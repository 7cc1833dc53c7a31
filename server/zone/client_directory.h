#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "proxy_peer.h"

namespace mayfly::detail {

/// Tells the other servers of this one's clients, and keeps a peer and a connection entity for each of theirs.
class ClientDirectory {
 public:
  explicit ClientDirectory(ZoneContext& context) : context_(context) {}

  void add_server(ServerLink& link);
  /// Removes the clients of the servers that have died.
  void remove_dead(TimePoint now);

  /// Sends what has changed about this server's clients.
  void publish();
  /// Does so only if there is a new one, which the others must know before its first request.
  void publish_new();
  void apply(ServerId server, const zone::Clients& clients, TimePoint now);
  void apply(const zone::Control& control);
  /// Points each Avatar at its entity, if that has just been added.
  void bind_avatars();

  // For the clients that a Transfer names, since it may overtake the news of them.
  void describe(PeerId client, zone::Transfer& transfer) const;
  void add_if_unheard_of(const zone::Client& client);

  [[nodiscard]] ProxyPeer* proxy_of(PeerId client) const;
  /// Null unless it is a client of this server.
  [[nodiscard]] RemotePeer* own_client(PeerId client) const;
  /// 0 if it has none.
  [[nodiscard]] std::uint64_t avatar_of(const RoomPeer& peer) const;

 private:
  struct OwnClient {
    zone::Client sent{};
    std::shared_ptr<const Identity> identity{};
  };

  /// Returns whether anything has changed.
  bool update(const RemotePeer& client, OwnClient& own);
  void add(const zone::Client& client);
  void update(ProxyPeer& proxy, const zone::Client& client, TimePoint now);
  void remove(PeerId client, TimePoint now);
  void set_avatar(PeerId client, std::uint64_t before, std::uint64_t avatar);
  void bind_avatar(PeerId client, std::uint64_t avatar);
  /// For an identity that has connected to two servers at once. Each of them applies the same rule to its own client.
  void apply_login_policy(const ProxyPeer& proxy);

  ZoneContext& context_;
  std::map<PeerId, OwnClient> own_;
  std::uint64_t version_ = 0;
  std::map<PeerId, std::unique_ptr<ProxyPeer>> proxies_;
  /// They are never removed, since a route may outlive its caller's server.
  std::vector<std::unique_ptr<ServerPeer>> servers_;
  /// The version of each server's Clients that has been applied.
  std::map<ServerId, std::uint64_t> versions_;
  /// By the entity's id.
  std::set<std::pair<std::uint64_t, PeerId>> avatars_;
};

}  // namespace mayfly::detail
