#include "acceptor.h"

#include <algorithm>
#include <utility>

#include "base/random_id.h"
#include "mayfly/reactive/standard.h"
#include "peers/room_peer.h"
#include "protocol/identity.h"

namespace mayfly::detail {

Identity with_own_attribute(Identity identity) {
  std::erase(identity.attributes, nobody);
  std::erase(identity.attributes, server_only);
  std::string own = only(identity).any_of.front();
  if (!identity.has(own)) identity.attributes.push_back(std::move(own));
  return identity;
}

Result<> Acceptor::open() {
  if (Result<> loaded = authenticator_.load_keys(); !loaded) return loaded;
  is_open_ = true;
  refusal_.reset();
  return {};
}

void Acceptor::close(const Disconnected& why) {
  is_open_ = false;
  handshakes_.close(why);
}

void Acceptor::handle_hello(PendingConnection& pending) {
  const wire::Hello& hello = pending.hello.value();
  MessageStream& stream = *pending.stream;
  if (pending.awaited_refresh == 0 && resume(pending, hello)) return;
  if (hello.has_room()) return stream.close(DisconnectReason::NoSuchRoom, "this server has one world, and no rooms");
  if (refusal_) return stream.close(*refusal_);
  if (is_elsewhere_ && hello.has_resume() && is_elsewhere_(PeerId{hello.resume().client()}))
    return stream.close(DisconnectReason::Unavailable, "another server has this client's session");
  if (authenticator_.awaits_keys(pending, hello)) return;
  pending.id = PeerId{++last_id_};
  if (std::optional<Identity> identity = authenticator_.identify(stream, hello))
    welcome(pending, hello, std::move(*identity), nullptr);
}

void Acceptor::accept(RoutedConnection routed) {
  PendingConnection pending = handshakes_.begin({routed.link});
  pending.slot = std::move(routed.slot);
  pending.on_ready = std::move(routed.on_ready);
  pending.stream->continue_conversation(/*has_sent=*/false);
  if (!routed.identity && !resume(pending, routed.hello)) {
    // Only the host can authenticate the client and give it a seat, so the client must ask it again.
    pending.stream->send(MessageKind::RoomReply, {});
    return;
  }
  if (routed.identity && refusal_) {
    pending.stream->close(*refusal_);
  } else if (routed.identity) {
    pending.id = PeerId{++last_id_};
    welcome(pending, routed.hello, std::move(*routed.identity), &routed);
  }
  if (pending.stream) handshakes_.add(std::move(pending));
}

bool Acceptor::resume(PendingConnection& pending, const wire::Hello& hello) {
  using Outcome = SessionTable::Outcome;
  const Outcome outcome = hello.has_resume() ? sessions_.resume(hello.resume(), *pending.stream) : Outcome::Lost;
  if (outcome == Outcome::Resumed) pending.stream.reset();
  return outcome != Outcome::Lost;
}

void Acceptor::welcome(PendingConnection& pending, const wire::Hello& hello, Identity identity,
                       RoutedConnection* routed) {
  MessageStream& stream = *pending.stream;
  pending.inspects = hello.inspects();
  pending.rejoins = hello.rejoins();
  pending.takes_datagrams = hello.takes_datagrams();
  if (sessions_.has_at_least(options_.limits.max_connections)) {
    stream.close(DisconnectReason::ServerFull, "the server is full");
    return;
  }
  if (pending.slot->session_count() >= options_.limits.max_connections_per_address) {
    handshakes_.refuse_address(stream);
    return;
  }
  sessions_.add(pending.id, stream, pending.slot->session_slot, routed != nullptr ? std::move(routed->seat) : nullptr);
  pending.slot.reset();
  if (identity.name.empty())
    identity.name =
        anonymous_name(has_random_anonymous_names_ ? random_number() : static_cast<std::uint64_t>(pending.id));
  identity = with_own_attribute(std::move(identity));
  pending.can_resume = hello.can_resume() && options_.resume_grace > Duration::zero() &&
                       !identity.has(worker_attribute) && !pending.inspects;

  wire::Welcome welcome;
  welcome.set_protocol_version(std::min(hello.protocol_version(), protocol_version));
  welcome.set_timeout_ms(stream.timeout_ms());
  welcome.set_descriptors(model_.descriptors());
  welcome.set_position_precision(options_.position_precision);
  welcome.set_ticks_per_second(options_.loop.frames_per_second);
  welcome.set_session_id(session_id_);
  welcome.set_client(static_cast<std::uint64_t>(pending.id));
  if (pending.can_resume) welcome.set_resume_key(sessions_.resume_key_of(pending.id));
  to_wire(identity, *welcome.mutable_identity());
  if (routed != nullptr) *welcome.mutable_room() = std::move(routed->room);
  stream.set_remote_timeout(hello.timeout_ms());
  stream.share_clock();
  stream.send(MessageKind::Welcome, {welcome.SerializeAsString()});
  pending.connection = Connection{std::move(identity), hello.join_payload(), stream.address()};
}

}  // namespace mayfly::detail
