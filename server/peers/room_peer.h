#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/standard.h"
#include "mayfly/wire.pb.h"
#include "protocol/journal.h"

namespace mayfly::detail {

/// The name of a client that was not named by a token or by the authenticator.
inline std::string anonymous_name(std::uint64_t number) { return "client-" + std::to_string(number); }

/// Identifies the changes that must reach a caller no later than a response.
struct HandlerChanges {
  PeerId handler;
  Authors authors;
  /// From before the request was submitted.
  Journal::Stamp since;
};

class RemotePeer;

/// A peer as the server sees it: a client, the server's own world, or one of these on another server.
class RoomPeer {
 public:
  RoomPeer(PeerId id, Identity identity, Entity connection)
      : id_(id),
        identity_(std::make_shared<Identity>(std::move(identity))),
        connection_(connection),
        is_worker_(identity_->has(worker_attribute)) {}
  RoomPeer(const RoomPeer&) = delete;
  RoomPeer& operator=(const RoomPeer&) = delete;
  virtual ~RoomPeer() = default;

  [[nodiscard]] PeerId id() const { return id_; }
  [[nodiscard]] const std::shared_ptr<const Identity>& identity() const { return identity_; }
  /// The peer's connection entity in the server's world.
  [[nodiscard]] Entity connection() const { return connection_; }

  [[nodiscard]] bool is_worker() const { return is_worker_; }
  [[nodiscard]] bool is_trusted() const { return is_server(id_) || is_worker_; }
  /// Null unless the peer is a client of this server.
  [[nodiscard]] virtual RemotePeer* as_own_client() { return nullptr; }
  /// The approximate number of bytes queued for this peer.
  [[nodiscard]] virtual std::size_t waiting_bytes() const { return 0; }
  /// Whether the peer's queue is so long that more state would be stale on arrival.
  [[nodiscard]] virtual bool is_behind() const { return false; }
  [[nodiscard]] virtual bool has_in_view(std::uint32_t /*slot*/) const { return true; }
  /// Whether the peer can be given authority.
  [[nodiscard]] virtual bool available() const { return true; }

  [[nodiscard]] virtual bool is_reconnecting() const { return false; }
  /// How often the rows that it writes are updated.
  [[nodiscard]] virtual RowInterval write_interval() const { return {}; }
  /// Charges work that a frame has caused to the peer's rate limit.
  virtual void spend_bytes(std::size_t /*count*/) {}
  /// Called after the row's RowInfo has been updated.
  virtual void notify_authority(RowRef row, Authority authority) = 0;
  virtual void deliver_request(const wire::Request& request, const RoomPeer& caller, TimePoint deadline) = 0;
  virtual void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) = 0;

  /// Sends these changes in this tick, whatever the budget or rate cap.
  virtual void show_changes(const HandlerChanges& /*changes*/) {}

  /// Disconnects the peer once this tick has been sent.
  virtual void kick(const Disconnected& /*why*/) {}

  /// The client has replaced a lost session by itself, and so yields to a newer login.
  bool has_rejoined = false;

 protected:
  void set_identity(Identity identity) {
    identity_ = std::make_shared<Identity>(std::move(identity));
    is_worker_ = identity_->has(worker_attribute);
  }

 private:
  PeerId id_;
  std::shared_ptr<const Identity> identity_;
  Entity connection_;
  bool is_worker_;
};

/// Whether a client may be sent messages about a component of the entity in `slot`. If so, the call also sends the
/// entity's pending state.
using Reveal = std::function<bool(std::uint32_t slot, std::uint32_t component)>;

/// The peers that are currently in the room.
using PeerTable = std::map<PeerId, RoomPeer*>;

}  // namespace mayfly::detail
