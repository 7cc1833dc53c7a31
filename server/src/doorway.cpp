#include "doorway.h"

#include <spdlog/logger.h>

#include <string>

#include "core/printable.h"
#include "mayfly/wire.pb.h"
#include "reactive/identity.h"

namespace mayfly::detail {

Identity with_own_attribute(Identity identity) {
  std::string own = only(identity).any_of.front();
  if (!identity.has(own)) identity.attributes.push_back(std::move(own));
  return identity;
}

Result<Url> Doorway::open(const Url& url) {
  Result<Network::Listener> listener = network_.listen(url, [this](std::shared_ptr<Link> link) {
    guests_.push_back({std::make_unique<MessageStream>(std::move(link), network_, options_.timeout),
                       network_.now() + options_.timeout});
  });
  if (!listener) return listener.error();
  listener_ = std::move(listener->registration);
  return listener->url;
}

void Doorway::close(const Disconnected& why) {
  listener_.reset();
  for (const Guest& guest : guests_) guest.stream->close(why.reason, why.message);
  guests_.clear();
}

void Doorway::pump() {
  if (guests_.empty()) return;
  const TimePoint now = network_.now();
  for (Guest& guest : guests_) advance(guest, now);
  std::erase_if(guests_, [this](const Guest& guest) {
    const std::optional<Disconnected>& end = guest.stream->end();
    if (!end) return false;
    // Health checks and port scans connect and leave all day.
    const auto level = end->reason == DisconnectReason::LinkLost ? spdlog::level::debug : spdlog::level::warn;
    logger_.log(level, "{} did not get in: {}", guest.stream->address(), end->message);
    return true;
  });
}

std::vector<Doorway::Guest> Doorway::take_ready_guests() {
  std::vector<Guest> ready;
  for (Guest& guest : guests_) {
    if (guest.ready) ready.push_back(std::move(guest));
  }
  std::erase_if(guests_, [](const Guest& guest) { return guest.ready; });
  return ready;
}

void Doorway::advance(Guest& guest, TimePoint now) {
  MessageStream& stream = *guest.stream;
  stream.keep_alive(now);
  // One that is ready waits for a frame, which a paused server may not run for long.
  while (!guest.ready || stream.is_broken()) {
    const std::optional<WireMessage> message = stream.receive();
    if (!message) break;
    if (!guest.connection) {
      welcome(guest, *message);
    } else if (message->kind == MessageKind::Ready) {
      guest.ready = true;
      stream.set_limits(options_.max_message_bytes, options_.max_message_bytes);
    } else {
      stream.close(DisconnectReason::ProtocolError, "the client did not answer the welcome");
    }
  }
  if (!guest.ready && now >= guest.deadline) stream.close(DisconnectReason::TimedOut, "the handshake took too long");
}

void Doorway::welcome(Guest& guest, const WireMessage& message) {
  MessageStream& stream = *guest.stream;
  wire::Hello hello;
  if (!message.parse(MessageKind::Hello, hello)) {
    stream.close(DisconnectReason::ProtocolError, "the client's hello is malformed");
    return;
  }
  if (hello.protocol_version() != protocol_version) {
    stream.close(DisconnectReason::VersionMismatch, "the server speaks protocol version " +
                                                        std::to_string(protocol_version) + " and the client version " +
                                                        std::to_string(hello.protocol_version()));
    return;
  }
  guest.id = PeerId{++last_id_};
  Result<Identity> identity = authenticate({hello.join_payload(), stream.address()});
  if (!identity) {
    stream.close(DisconnectReason::Refused, printable(identity.error().message));
    return;
  }
  if (identity->name.empty()) identity->name = "client-" + std::to_string(static_cast<std::uint64_t>(guest.id));
  identity = with_own_attribute(std::move(*identity));

  wire::Welcome welcome;
  welcome.set_timeout_ms(stream.timeout_ms());
  welcome.set_descriptors(model_.descriptors());
  welcome.set_position_precision(options_.position_precision);
  welcome.set_session_id(session_id_);
  welcome.set_client(static_cast<std::uint64_t>(guest.id));
  to_wire(*identity, *welcome.mutable_identity());
  stream.set_remote_timeout(hello.timeout_ms());
  stream.send(MessageKind::Welcome, {welcome.SerializeAsString()});
  guest.connection = Connection{std::move(*identity), hello.join_payload(), stream.address()};
}

Result<Identity> Doorway::authenticate(const JoinRequest& request) {
  if (!options_.authenticate) return Identity{};
  try {
    return options_.authenticate(request);
  } catch (...) {
    // A stranger chooses the payload, and must not be able to stop the server with it.
    logger_.error("the authenticator threw: {}", describe_exception());
    return Error{ErrorCode::PermissionDenied, "the server could not check who you are"};
  }
}

}  // namespace mayfly::detail
