#include "handshake_queue.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <utility>

#include "base/printable.h"

namespace mayfly::detail {
namespace {

/// Checking a token or running the game's authenticator can be slow, and a burst of them must not delay a tick.
constexpr Duration max_priority_time = std::chrono::microseconds{1500};
constexpr Duration max_rotation_time = std::chrono::microseconds{500};

/// A handshake takes three turns, and more if its messages arrive in pieces. The limit stops an old connection that
/// keeps sending from holding up newer ones.
constexpr int max_priority_turns = 8;

bool wants_priority_turn(const PendingConnection& pending) {
  return !pending.ready && pending.priority_turn_count < max_priority_turns &&
         pending.incoming.link->unread_bytes() > pending.seen_bytes;
}

bool wants_turn(const PendingConnection& pending, TimePoint now) {
  if (pending.ready || pending.hello || now >= pending.next_keep_alive || now >= pending.deadline) return true;
  const IncomingLink& incoming = pending.incoming;
  return incoming.link->unread_bytes() != 0 || incoming.link->end || incoming.socket->end;
}

std::string describe_versions(std::uint32_t oldest, std::uint32_t newest) {
  if (oldest == newest) return "version " + std::to_string(newest);
  return "versions " + std::to_string(oldest) + " to " + std::to_string(newest);
}

}  // namespace

void HandshakeQueue::close(const Disconnected& why) {
  for (const PendingConnection& pending : pending_) pending.stream->close(why);
  pending_.clear();
  is_busy_ = false;
}

// Taking equal turns would finish every handshake of a burst at about the same time, which may be after all of their
// deadlines.
void HandshakeQueue::pump() {
  is_busy_ = false;
  if (pending_.empty() && unlogged_count_ == 0) return;
  const bool has_served_oldest = serve_oldest_first();
  is_busy_ = !serve_in_rotation() || !has_served_oldest;
  std::erase_if(pending_, [](const PendingConnection& pending) { return !pending.stream; });
  if (unlogged_count_ == 0 || !log_limiter_.is_idle(clock_.now())) return;
  logger_.warn("{} more did not get in", std::exchange(unlogged_count_, 0));
}

bool HandshakeQueue::serve_oldest_first() {
  TimePoint now = clock_.now();
  const TimePoint stop_at = now + max_priority_time;
  for (PendingConnection& pending : pending_) {
    if (!pending.stream || !wants_priority_turn(pending)) continue;
    if (now >= stop_at) return false;
    ++pending.priority_turn_count;
    take_turn(pending, now);
    now = clock_.now();
  }
  return true;
}

// Serves heartbeats, deadlines, closed links, and connections that have used up their priority turns.
bool HandshakeQueue::serve_in_rotation() {
  TimePoint now = clock_.now();
  const TimePoint stop_at = now + max_rotation_time;
  for (; rotation_ < pending_.size(); ++rotation_) {
    PendingConnection& pending = pending_[rotation_];
    if (!pending.stream || !wants_turn(pending, now)) continue;
    if (wants_priority_turn(pending) && now < pending.deadline) continue;
    if (now >= stop_at) return false;
    take_turn(pending, now);
    now = clock_.now();
  }
  rotation_ = 0;
  return true;
}

void HandshakeQueue::take_turn(PendingConnection& pending, TimePoint now) {
  advance(pending, now);
  if (!pending.stream) return;
  if (!pending.ready) pending.seen_bytes = pending.incoming.link->unread_bytes();
  pending.next_keep_alive = now + keep_alive_period;
  if (!pending.stream->end()) return;
  drop_rejected(pending);
  pending.stream.reset();
}

std::vector<PendingConnection> HandshakeQueue::take_ready(bool inspectors) {
  const auto is_wanted = [inspectors](const PendingConnection& pending) {
    return pending.ready && pending.inspects == inspectors;
  };
  std::vector<PendingConnection> ready;
  for (PendingConnection& pending : pending_) {
    if (!is_wanted(pending)) continue;
    // Welcome holds the schema, and may be the largest message of the session.
    pending.stream->trim();
    ready.push_back(std::move(pending));
  }
  std::erase_if(pending_, is_wanted);
  std::ranges::sort(ready, {}, &PendingConnection::id);
  return ready;
}

PendingConnection HandshakeQueue::begin(const IncomingLink& incoming) const {
  const Limits& limits = options_.limits;
  PendingConnection pending{.stream = std::make_unique<MessageStream>(incoming.link, clock_, options_.timeout),
                            .deadline = clock_.now() + limits.max_handshake_time,
                            .is_over_quic = incoming.is_over_quic,
                            .socket = incoming.socket,
                            .incoming = incoming};
  pending.stream->throttle = {limits.max_messages_per_second, limits.max_bytes_per_second,
                              options_.timeout + options_.resume_grace, clock_.now()};
  return pending;
}

void HandshakeQueue::accept(const IncomingLink& incoming) {
  PendingConnection pending = begin(incoming);
  // A proxy connects for many clients, each of which is counted once the upgrade has named it.
  pending.slot = incoming.is_from_proxy ? addresses_.unlimited_slot() : take_slot(incoming);
  if (incoming.socket->lacks_descriptor)
    pending.stream->close(DisconnectReason::Overloaded, "the server has no file descriptors left");
  if (!pending.slot) refuse_address(*pending.stream);
  add(std::move(pending));
}

PerAddressLimiter::HandshakeSlot HandshakeQueue::take_slot(const IncomingLink& incoming) {
  return addresses_.add(incoming.link->address, incoming.socket, options_.limits.max_connections_per_address);
}

std::optional<WireMessage> HandshakeQueue::receive(PendingConnection& pending) {
  const std::optional<WireMessage> message = pending.stream->receive();
  IncomingLink& incoming = pending.incoming;
  if (!incoming.is_from_proxy || !incoming.link->established) return message;
  incoming.is_from_proxy = false;
  pending.slot = take_slot(incoming);
  if (pending.slot) return message;
  refuse_address(*pending.stream);
  return std::nullopt;
}

void HandshakeQueue::add(PendingConnection pending) {
  if (pending.stream->end()) return drop_rejected(pending);
  pending_.push_back(std::move(pending));
  if (pending_.size() > options_.limits.max_pending_handshakes) evict_handshake();
}

void HandshakeQueue::refuse_address(MessageStream& stream) const {
  stream.close(
      DisconnectReason::Overloaded,
      "this address has " + std::to_string(options_.limits.max_connections_per_address) + " connections already");
}

// Refusing the new connection instead would let idle connections lock everyone out.
void HandshakeQueue::evict_handshake() {
  const auto is_unauthenticated = [](const PendingConnection& pending) { return pending.slot != nullptr; };
  if (std::cmp_less_equal(std::ranges::count_if(pending_, is_unauthenticated), options_.limits.max_pending_handshakes))
    return;
  const auto evicted = std::ranges::min_element(pending_, {}, [](const PendingConnection& pending) {
    return std::pair(-pending.slot.use_count(), pending.deadline);
  });
  evicted->stream->close(DisconnectReason::Overloaded, "the server has too many handshakes pending");
  drop_rejected(*evicted);
  pending_.erase(evicted);
}

void HandshakeQueue::advance(PendingConnection& pending, TimePoint now) {
  MessageStream& stream = *pending.stream;
  // Checked first, so that no time is spent on a Hello that could not be answered in time.
  if (!pending.connection && now >= pending.deadline) {
    stream.close(DisconnectReason::TimedOut, "the handshake took too long");
    return;
  }
  stream.keep_alive(now);
  // A ready client's messages stay unread until a frame admits it, which may take long if the server is paused.
  while (!pending.ready || stream.is_broken()) {
    if (pending.hello) {
      on_hello_(pending);
      if (!pending.stream || !pending.connection) return;
      pending.hello.reset();
    }
    const std::optional<WireMessage> message = receive(pending);
    if (!message) break;
    if (!pending.connection) {
      read_hello(pending, *message);
    } else if (message->kind == MessageKind::Ready && !pending.ready) {
      handle_ready(pending);
    } else {
      stream.close(DisconnectReason::ProtocolError, "the client did not answer the welcome");
    }
  }
  if (!pending.ready && now >= pending.deadline)
    stream.close(DisconnectReason::TimedOut, "the handshake took too long");
}

void HandshakeQueue::read_hello(PendingConnection& pending, const WireMessage& message) {
  MessageStream& stream = *pending.stream;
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
  pending.hello = std::move(hello);
}

void HandshakeQueue::handle_ready(PendingConnection& pending) const {
  pending.ready = true;
  if (pending.on_ready) pending.on_ready();
  pending.incoming = {};
  pending.stream->set_limits(options_.limits.max_message_bytes, options_.limits.max_message_bytes);
  if (pending.can_resume) pending.stream->allow_resuming({options_.resume_grace, options_.limits.max_resume_bytes});
}

void HandshakeQueue::drop_rejected(const PendingConnection& pending) {
  addresses_.drop_rejected(pending.socket);
  const Disconnected& end = *pending.stream->end();
  // Health checks and port scans connect and disconnect constantly, so log those only at debug level.
  const bool has_begun = pending.is_over_quic || pending.stream->has_decoded_input();
  const bool is_routine =
      end.reason == DisconnectReason::LinkLost || (end.reason == DisconnectReason::ConnectFailed && !has_begun);
  if (monitor_ != nullptr && !is_routine) monitor_->connection_refused(end.reason);
  const auto level = is_routine ? spdlog::level::debug : spdlog::level::warn;
  if (!logger_.should_log(level)) return;
  if (!log_limiter_.take_line(clock_.now())) {
    ++unlogged_count_;
    return;
  }
  logger_.log(level, "{} did not get in: {}", pending.stream->address(), ensure_printable(end.message));
}

}  // namespace mayfly::detail
