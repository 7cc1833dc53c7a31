#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mayfly/testing.h"
#include "mayfly/wire.pb.h"
#include "net/network.h"
#include "protocol/message_stream.h"

namespace mayfly {

/// A hand-driven client, for sending what a Client never would and for seeing exactly what the server sends.
class RawClient {
 public:
  explicit RawClient(testing::Rig& rig, const std::string& address = "127.0.0.1")
      : rig_(rig),
        machine_(detail::add_machine(rig, address)),
        link_(machine_->connect(*detail::Url::parse(rig.server().url()))),
        stream_(link_, *machine_, std::chrono::seconds{10}) {
    stream_.set_limits(1U << 28U, 1U << 28U);
  }

  void say_hello(const std::string& payload, std::uint32_t version = detail::protocol_version) {
    wire::Hello hello;
    hello.set_protocol_version(version);
    hello.set_timeout_ms(stream_.timeout_ms());
    hello.set_join_payload(payload);
    hello.MergeFrom(extras);
    send(detail::MessageKind::Hello, hello.SerializeAsString());
  }

  /// Returns its connection entity on the server.
  Entity join(const std::string& payload) {
    say_hello(payload);
    send(detail::MessageKind::Ready, {});
    tick(2);
    for (const auto& [entity, connection] : rig_.server().world().query<Connection>()) {
      if (connection.join_payload == payload) return entity;
    }
    return {};
  }

  void send(detail::MessageKind kind, const std::string& body) { stream_.send(kind, {body}); }
  void send(const wire::PeerFrame& frame) { send(detail::MessageKind::PeerFrame, frame.SerializeAsString()); }
  void send_bytes(const std::string& bytes) {
    link_->output.append(bytes);
    link_->flush();
  }

  /// Ticks the rig, and reads the messages that arrive.
  void tick(int count = 1) {
    for (; count > 0; --count) {
      rig_.tick();
      read();
    }
  }

  void read() {
    machine_->poll();
    stream_.keep_alive(rig_.now());
    while (const auto message = stream_.receive()) {
      kinds_heard.push_back(message->kind);
      std::ignore = message->parse(detail::MessageKind::Welcome, welcome);
      if (message->kind == detail::MessageKind::Tick) tick_bytes += message->body;
      if (wire::Tick tick; message->parse(detail::MessageKind::Tick, tick)) ticks.push_back(tick);
    }
  }

  /// Closes the link without a Goodbye.
  void hang_up() { link_->abort(); }

  /// The epoch of the latest grant of authority.
  [[nodiscard]] std::uint64_t epoch() const {
    std::uint64_t latest = 0;
    for (const wire::Tick& tick : ticks) {
      for (const wire::AuthorityChange& change : tick.authority_changes()) latest = std::max(latest, change.epoch());
    }
    return latest;
  }

  [[nodiscard]] const std::optional<Disconnected>& end() const { return stream_.end(); }

  /// Merged into the Hello message.
  wire::Hello extras;
  wire::Welcome welcome;
  std::vector<detail::MessageKind> kinds_heard;
  std::vector<wire::Tick> ticks;
  std::string tick_bytes;

 private:
  testing::Rig& rig_;
  std::unique_ptr<detail::Network> machine_;
  std::shared_ptr<detail::Link> link_;
  detail::MessageStream stream_;
};

/// A frame that sets Health::current.
inline wire::PeerFrame health_write(EntityId entity, std::uint64_t epoch, std::int64_t current) {
  wire::PeerFrame frame;
  wire::Write& write = *frame.add_writes();
  write.set_entity(entity.value);
  write.set_component(1001);
  write.set_epoch(epoch);
  write.add_columns(0);
  write.add_values(current);
  return frame;
}

}  // namespace mayfly
