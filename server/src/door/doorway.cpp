#include "door/doorway.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <utility>

#include "core/printable.h"
#include "core/random_id.h"
#include "mayfly/reactive/standard.h"
#include "mayfly/wire.pb.h"
#include "peers/member.h"
#include "reactive/goodbye_text.h"
#include "reactive/identity.h"

namespace mayfly::detail {
namespace {

/// A handshake with TLS and a token takes about a millisecond, and a crowd of them must not make a tick late.
constexpr Duration longest_pump = std::chrono::milliseconds{2};

std::string describe_versions(std::uint32_t oldest, std::uint32_t newest) {
  if (oldest == newest) return "version " + std::to_string(newest);
  return "versions " + std::to_string(oldest) + " to " + std::to_string(newest);
}

}  // namespace

Identity with_own_attribute(Identity identity) {
  std::erase(identity.attributes, nobody);
  std::erase(identity.attributes, server_only);
  std::string own = only(identity).any_of.front();
  if (!identity.has(own)) identity.attributes.push_back(std::move(own));
  return identity;
}

Result<std::string> Doorway::open() {
  const Result<std::vector<Url>> urls = Url::parse_list(options_.url);
  if (!urls) return urls.error();
  Result<Gatekeeper> gatekeeper = Gatekeeper::make(*urls, options_, logger_);
  if (!gatekeeper) return gatekeeper.error();
  gatekeeper_ = std::move(*gatekeeper);
  std::vector<Registration> listeners;
  std::string opened;
  for (const Url& url : *urls) {
    Result<Network::Listener> listener =
        network_.listen(url, std::bind_front(&Doorway::let_in, this, url), gatekeeper_->tls());
    if (!listener) return listener.error();
    gatekeeper_->note_listener(*listener);
    listeners.push_back(std::move(listener->registration));
    opened += (opened.empty() ? "" : ",") + listener->url.to_string();
  }
  listeners_ = std::move(listeners);
  refusal_.reset();
  return opened;
}

void Doorway::close(const Disconnected& why) {
  listeners_.clear();
  for (const Guest& guest : guests_) guest.stream->close(why);
  guests_.clear();
  turns_owed_ = 0;
}

void Doorway::pump() {
  if (guests_.empty() && unlogged_count_ == 0) return;
  const TimePoint started = network_.now();
  turns_owed_ = turns_owed_ == 0 ? guests_.size() : std::min(turns_owed_, guests_.size());
  for (TimePoint now = started; turns_owed_ != 0 && now - started < longest_pump; --turns_owed_, now = network_.now()) {
    Guest guest = std::move(guests_.front());
    guests_.pop_front();
    advance(guest, now);
    if (!guest.stream) continue;
    guest.stream->end() ? see_off(guest) : void(guests_.emplace_back(std::move(guest)));
  }
  if (unlogged_count_ == 0 || !complaints_.is_rested(network_.now())) return;
  logger_.warn("{} more did not get in", std::exchange(unlogged_count_, 0));
}

std::vector<Doorway::Guest> Doorway::take_ready(bool inspectors) {
  const auto is_wanted = [inspectors](const Guest& guest) { return guest.ready && guest.inspects == inspectors; };
  std::vector<Guest> ready;
  for (Guest& guest : guests_) {
    if (is_wanted(guest)) ready.push_back(std::move(guest));
  }
  std::erase_if(guests_, is_wanted);
  std::ranges::sort(ready, {}, &Guest::id);
  return ready;
}

void Doorway::let_in(const Url& url, const std::shared_ptr<Link>& socket) {
  const Limits& limits = options_.limits;
  Guest guest{.stream = std::make_unique<MessageStream>(gatekeeper_->secure(url, socket), network_, options_.timeout),
              .deadline = network_.now() + limits.max_handshake_time,
              .is_over_quic = url.scheme == "quic",
              .socket = socket,
              .badge = addresses_.add(socket, limits.max_connections_per_address)};
  guest.stream->throttle = {limits.max_messages_per_second, limits.max_bytes_per_second,
                            options_.timeout + options_.resume_grace, network_.now()};
  if (socket->lacks_descriptor)
    guest.stream->close(DisconnectReason::Overloaded, "the server has no file descriptors left");
  if (!guest.badge || socket->lacks_descriptor) {
    turn_address_away(*guest.stream);
    see_off(guest);
    return;
  }
  guests_.push_back(std::move(guest));
  if (guests_.size() > limits.max_pending_handshakes) make_room();
}

void Doorway::turn_address_away(MessageStream& stream) const {
  stream.close(
      DisconnectReason::Overloaded,
      "this address has " + std::to_string(options_.limits.max_connections_per_address) + " connections already");
}

// Turning the newcomer away instead would let idle connections lock everybody out.
void Doorway::make_room() {
  const auto is_stranger = [](const Guest& guest) { return guest.badge != nullptr; };
  if (std::cmp_less_equal(std::ranges::count_if(guests_, is_stranger), options_.limits.max_pending_handshakes)) return;
  const auto loser = std::ranges::min_element(
      guests_, {}, [](const Guest& guest) { return std::pair(-guest.badge.use_count(), guest.deadline); });
  loser->stream->close(DisconnectReason::Overloaded, "the server has too many handshakes pending");
  see_off(*loser);
  guests_.erase(loser);
}

void Doorway::advance(Guest& guest, TimePoint now) {
  MessageStream& stream = *guest.stream;
  stream.keep_alive(now);
  // One that is ready waits for a frame, which a paused server may not run for long.
  while (!guest.ready || stream.is_broken()) {
    const std::optional<WireMessage> message = stream.receive();
    if (!message) break;
    if (!guest.connection) {
      hear_hello(guest, *message);
      if (!guest.stream) return;
    } else if (message->kind == MessageKind::Ready && !guest.ready) {
      hear_ready(guest);
    } else {
      stream.close(DisconnectReason::ProtocolError, "the client did not answer the welcome");
    }
  }
  if (!guest.ready && now >= guest.deadline) stream.close(DisconnectReason::TimedOut, "the handshake took too long");
}

void Doorway::hear_hello(Guest& guest, const WireMessage& message) {
  MessageStream& stream = *guest.stream;
  wire::Hello hello;
  if (!message.parse(MessageKind::Hello, hello)) {
    stream.close(DisconnectReason::ProtocolError, "the client's hello is malformed");
    return;
  }
  const std::uint32_t newest = hello.protocol_version();
  const std::uint32_t oldest = hello.oldest_protocol_version() != 0 ? hello.oldest_protocol_version() : newest;
  if (std::max(oldest, oldest_protocol_version) > std::min(newest, protocol_version)) {
    stream.close(DisconnectReason::VersionMismatch,
                 "the server speaks protocol " + describe_versions(oldest_protocol_version, protocol_version) +
                     " and the client " + describe_versions(oldest, newest) + ": build both with the same Mayfly");
    return;
  }
  const auto outcome = hello.has_resume() ? attendance_.resume(hello.resume(), stream) : Attendance::Outcome::Lost;
  if (outcome == Attendance::Outcome::Resumed) guest.stream.reset();
  if (outcome == Attendance::Outcome::Lost) welcome(guest, hello);
}

void Doorway::welcome(Guest& guest, const wire::Hello& hello) {
  MessageStream& stream = *guest.stream;
  if (refusal_) {
    stream.close(refusal_->reason, refusal_->message);
    return;
  }
  guest.id = PeerId{++last_id_};
  Result<Identity> identity = identify(hello, stream.address());
  if (!identity) {
    stream.close(DisconnectReason::Refused, goodbye_text(identity.error().message));
    return;
  }
  guest.inspects = hello.inspects();
  guest.takes_datagrams = hello.takes_datagrams();
  if (guest.inspects && !identity->has(inspector_attribute)) {
    stream.close(DisconnectReason::Refused,
                 "inspecting takes the attribute 'inspector', from a token or from a server that runs with --dev");
    return;
  }
  if (attendance_.has_at_least(options_.limits.max_connections)) {
    stream.close(DisconnectReason::ServerFull, "the server is full");
    return;
  }
  if (guest.badge->session_count() >= options_.limits.max_connections_per_address) {
    turn_address_away(stream);
    return;
  }
  attendance_.enrol(guest.id, stream, guest.badge->place);
  guest.badge.reset();
  if (identity->name.empty())
    identity->name = guest_name(has_random_guest_names_ ? random_number() : static_cast<std::uint64_t>(guest.id));
  identity = with_own_attribute(std::move(*identity));
  guest.can_resume = hello.can_resume() && options_.resume_grace > Duration::zero() &&
                     !identity->has(worker_attribute) && !guest.inspects;

  wire::Welcome welcome;
  welcome.set_protocol_version(std::min(hello.protocol_version(), protocol_version));
  welcome.set_timeout_ms(stream.timeout_ms());
  welcome.set_descriptors(model_.descriptors());
  welcome.set_position_precision(options_.position_precision);
  welcome.set_ticks_per_second(options_.loop.frames_per_second);
  welcome.set_session_id(session_id_);
  welcome.set_client(static_cast<std::uint64_t>(guest.id));
  if (guest.can_resume) welcome.set_resume_key(attendance_.resume_key_of(guest.id));
  to_wire(*identity, *welcome.mutable_identity());
  stream.set_remote_timeout(hello.timeout_ms());
  stream.share_clock();
  stream.send(MessageKind::Welcome, {welcome.SerializeAsString()});
  guest.connection = Connection{std::move(*identity), hello.join_payload(), stream.address()};
}

Result<Identity> Doorway::identify(const wire::Hello& hello, const std::string& address) {
  try {
    return gatekeeper_->identify(hello, address);
  } catch (...) {
    // A stranger chooses the payload, and must not be able to stop the server with it.
    if (complaints_.take_line(network_.now())) logger_.error("the authenticator threw: {}", describe_exception());
    return Error{ErrorCode::PermissionDenied, "the server could not check who you are"};
  }
}

void Doorway::hear_ready(Guest& guest) {
  guest.ready = true;
  guest.stream->set_limits(options_.limits.max_message_bytes, options_.limits.max_message_bytes);
  if (guest.can_resume) guest.stream->allow_resuming({options_.resume_grace, options_.limits.max_resume_bytes});
}

void Doorway::see_off(const Guest& guest) {
  addresses_.see_off(guest.socket);
  const Disconnected& end = *guest.stream->end();
  // Health checks and port scans connect and leave all day.
  const bool has_tried_tls = guest.is_over_quic || guest.stream->has_heard_tls();
  const bool is_routine =
      end.reason == DisconnectReason::LinkLost || (end.reason == DisconnectReason::ConnectFailed && !has_tried_tls);
  if (monitor_ != nullptr && !is_routine) monitor_->turned_away(end.reason);
  const auto level = is_routine ? spdlog::level::debug : spdlog::level::warn;
  if (!logger_.should_log(level)) return;
  if (!complaints_.take_line(network_.now())) {
    ++unlogged_count_;
    return;
  }
  logger_.log(level, "{} did not get in: {}", guest.stream->address(), ensure_printable(end.message));
}

}  // namespace mayfly::detail
