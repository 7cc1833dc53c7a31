#pragma once

#include <utility>

#include "protocol/identity.h"
#include "zone_context.h"

namespace mayfly::detail {

/// Another server's own world, as a caller of requests. Its responses go to the Router's ReplyTo.
class ServerPeer final : public RoomPeer {
 public:
  ServerPeer(ServerId server, World& world)
      : RoomPeer(peer_of_server(server), {"server", {"server"}}, world.connection()) {}

  void notify_authority(RowRef /*row*/, Authority /*authority*/) override {}
  void deliver_request(const wire::Request& /*request*/, const RoomPeer& /*caller*/, TimePoint /*deadline*/) override {}
  void deliver_response(std::uint64_t /*id*/, CommandStatus /*status*/, std::string_view /*payload*/) override {}
};

/// A client of another server, which is called its gateway.
class ProxyPeer final : public RoomPeer {
 public:
  ProxyPeer(ZoneContext& context, const zone::Client& client, Entity connection)
      : RoomPeer(PeerId{client.id()}, from_wire(client.identity()), connection), context_(context), client_(client) {}

  [[nodiscard]] const zone::Client& description() const { return client_; }
  void update(const zone::Client& client) {
    client_ = client;
    set_identity(from_wire(client.identity()));
  }

  [[nodiscard]] bool available() const override { return !client_.is_draining() && !client_.is_stalled(); }
  [[nodiscard]] bool is_reconnecting() const override {
    return client_.is_reconnecting() || context_.links.is_silent(server_of(id()));
  }
  [[nodiscard]] RowInterval write_interval() const override { return interval; }
  void spend_bytes(std::size_t count) override { spent_bytes += count; }

  /// The gateway learns of it from the entity's state.
  void notify_authority(RowRef row, Authority /*authority*/) override {
    context_.journal.touch(context_.replica.info(row).slot);
  }
  void deliver_request(const wire::Request& request, const RoomPeer& caller, TimePoint deadline) override {
    if (gateway() == nullptr) return;
    zone::ClientRequest& relayed = *gateway()->frame.add_client_requests();
    relayed.set_client(client_.id());
    *relayed.mutable_request() = request;
    relayed.mutable_request()->set_deadline_ms(context_.timeline.to_ms(deadline));
    to_wire(*caller.identity(), *relayed.mutable_request()->mutable_caller());
  }
  void show_changes(const HandlerChanges& changes) override { authors_ |= changes.authors; }
  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override {
    if (gateway() != nullptr)
      add_answer(*gateway(), id, status, payload, std::exchange(authors_, 0)).set_client(client_.id());
  }
  void kick(const Disconnected& why) override {
    zone::Control control;
    control.mutable_kick()->set_reason(static_cast<std::uint32_t>(why.reason));
    control.mutable_kick()->set_message(why.message);
    send(std::move(control));
  }
  void send(zone::Control control) {
    control.set_client(client_.id());
    if (gateway() != nullptr) *gateway()->outbox.add_work()->mutable_control() = std::move(control);
  }

  // As of its last FramePart.
  RowInterval interval{};
  LinkStats link_stats{};
  std::size_t spent_bytes = 0;

 private:
  [[nodiscard]] ServerLink* gateway() const { return context_.links.find(server_of(id())); }

  ZoneContext& context_;
  zone::Client client_;
  Authors authors_ = 0;
};

}  // namespace mayfly::detail
