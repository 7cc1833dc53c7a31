#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "interest/interests.h"
#include "peers/room_peer.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// The clients whose characters PlayerSystem has yet to restore.
///
/// With a shared store that takes a few ticks. Such a client is *held* meanwhile: the game does not get its Connected
/// or its frames, so that a system never meets a player without its character.
class Logins {
 public:
  struct Login {
    bool is_held = false;
    /// PlayerSystem must run its function again.
    bool must_retry = false;
    bool awaits_store = false;
    int acquisition_count = 0;
    std::set<std::string> requested_keys{};
    std::optional<Error> error{};
    /// A tick has begun since the client joined.
    bool has_had_tick = false;
  };

  Logins(Replicator& replicator, const PeerTable& peers, Interests& interests)
      : replicator_(replicator), peers_(peers), interests_(interests) {}

  /// Posts Connected, now or once the client is no longer held.
  void add(const RoomPeer& client, bool is_held) {
    is_held ? void(at(client.id()).is_held = true) : post_connected(client);
  }
  void remove(const RoomPeer& client) {
    const auto login = logins_.extract(client.id());
    if (login && login.mapped().is_held) post_connected(client);
  }

  [[nodiscard]] bool is_held(PeerId client) const { return logins_.contains(client) && logins_.at(client).is_held; }
  /// Starts a login if there is none. The client is sent no entities until it ends.
  Login& at(PeerId client) {
    const auto [entry, is_new] = logins_.try_emplace(client);
    if (is_new) interests_.load_started(client);
    return entry->second;
  }
  /// PlayerSystem is done with the client.
  void finish(PeerId client) {
    at(client).must_retry = false;
    if (!is_held(client)) end(client);
  }
  void end_wait(PeerId client, std::optional<Error> error) {
    if (!logins_.contains(client)) return;
    at(client).awaits_store = false;
    at(client).error = std::move(error);
  }

  /// Call it before clients' frames are read.
  void begin_tick() {
    for (auto next = logins_.begin(); next != logins_.end();) {
      auto& [client, login] = *next++;
      if (std::exchange(login.has_had_tick, true) && !login.must_retry) end(client);
    }
  }

 private:
  void post_connected(const RoomPeer& client) { replicator_.post(client.connection(), Connected{*client.identity()}); }
  void end(PeerId client) {
    interests_.load_ended(client);
    remove(*peers_.at(client));
  }

  Replicator& replicator_;
  const PeerTable& peers_;
  Interests& interests_;
  std::map<PeerId, Login> logins_;
};

}  // namespace mayfly::detail
