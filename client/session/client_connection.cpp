#include "client_connection.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace mayfly::detail {
namespace {

/// A firewall may drop packets silently. The delay allows for one lost packet, and for the three round trips of
/// quic://.
constexpr Duration fallback_delay = std::chrono::milliseconds{1500};

/// Whether another attempt could succeed.
bool is_transient(DisconnectReason reason) {
  using enum DisconnectReason;
  return reason == LinkLost || reason == ConnectFailed || reason == TimedOut || reason == ServerFull ||
         reason == Overloaded || reason == Unavailable;
}

/// A lost session may be followed by the room's new host. More would be a loop.
constexpr int max_redirects = 4;

wire::RoomRequest request_for(const std::string& name, const std::string& code, bool spectate) {
  wire::RoomRequest request;
  request.set_name(name);
  request.set_code(code);
  request.set_spectate(spectate);
  return request;
}

}  // namespace

void ClientConnection::open(const Transport& transport, Credentials credentials) {
  close();
  credentials_ = std::move(credentials);
  current_ = send_hello(transport, hello_of(options_, credentials_), options_.timeout);
}

void ClientConnection::close() {
  for (Attempt* each : {&current_, &resume_}) {
    if (each->stream) each->stream->close(client_left());
    *each = {};
  }
  resume_count_ = 0;
}

void ClientConnection::drop_ended_stream() {
  const bool has_successor = resume_.admission && current_.stream->end()->reason == DisconnectReason::SessionLost;
  Attempt successor = has_successor ? std::exchange(resume_, {}) : Attempt{};
  close();
  current_ = std::move(successor);
}

void ClientConnection::update() {
  if (!current_.stream || current_.room_reply) return;
  const TimePoint now = clock_.now();
  current_.stream->keep_alive(now);
  if (!current_.admission) {
    if (const std::optional<WireMessage> answer = await_answer(current_, now)) handle_answer(current_, *answer);
  } else if (resume_.admission) {
    resume_.stream->keep_alive(now);
  } else if (current_.stream->is_suspended()) {
    reconnect(now);
  } else {
    resume_ = {};
  }
}

ClientConnection::Attempt ClientConnection::send_hello(const Transport& transport, const wire::Hello& hello,
                                                       Duration timeout, std::size_t url_index) const {
  auto stream = std::make_unique<MessageStream>(transport.open_link(url_index), clock_, options_.timeout);
  stream->set_limits(max_welcome_bytes, options_.max_unread_bytes);
  stream->set_times_out_silently(hello.has_resume());
  stream->send(MessageKind::Hello, {hello.SerializeAsString()});
  const TimePoint now = clock_.now();
  return {std::move(stream),
          now + timeout,
          {},
          {},
          transport,
          0,
          hello,
          timeout,
          url_index,
          now + std::min(fallback_delay, timeout)};
}

std::optional<WireMessage> ClientConnection::await_answer(Attempt& attempt, TimePoint now) const {
  std::optional<WireMessage> message = attempt.stream->receive();
  // Fall back only if the link was never established, so that the server cannot have received the Hello.
  const bool has_failed = !attempt.stream->is_established() && (attempt.stream->end() || now >= attempt.fall_back_at);
  if (has_failed && attempt.url_index + 1 < attempt.transport.url_count) {
    const std::string failure =
        attempt.stream->address() + ": " + (attempt.stream->end() ? attempt.stream->end()->message : "no answer");
    const int redirect_count = attempt.redirect_count;
    attempt = send_hello(attempt.transport, attempt.hello, attempt.timeout, attempt.url_index + 1);
    attempt.redirect_count = redirect_count;
    attempt.stream->note_failed_attempt(failure);
    return std::nullopt;
  }
  if (!message && now >= attempt.deadline)
    attempt.stream->close(DisconnectReason::TimedOut, "the handshake took too long");
  return message;
}

void ClientConnection::handle_answer(Attempt& attempt, const WireMessage& answer) const {
  const bool joins = attempt.hello.room().action() == wire::RoomRequest::JOIN;
  wire::RoomReply reply;
  if (attempt.hello.has_room() && answer.parse(MessageKind::RoomReply, reply)) {
    joins ? follow_redirect(attempt, reply) : void(attempt.room_reply = std::move(reply));
  } else if (joins) {
    handle_welcome(attempt, answer);
  } else {
    attempt.stream->close(DisconnectReason::ProtocolError, "the host's reply is malformed");
  }
}

void ClientConnection::follow_redirect(Attempt& attempt, const wire::RoomReply& reply) const {
  Result<Transport> transport = attempt.transport;
  if (!reply.url().empty()) {
    transport = attempt.transport.redirect ? attempt.transport.redirect(reply.url())
                                           : Error{ErrorCode::ConnectFailed, "the room is on another host"};
  }
  const int redirect_count = attempt.redirect_count + 1;
  if (!transport || redirect_count > max_redirects) {
    attempt.stream->close(DisconnectReason::ConnectFailed,
                          transport ? "the hosts keep redirecting" : transport.error().message);
    return;
  }
  wire::Hello hello = attempt.hello;
  hello.clear_resume();
  if (!reply.rooms().empty()) {
    *hello.mutable_room() = request_for(reply.rooms(0).name(), reply.rooms(0).code(), hello.room().spectate());
    hello.mutable_room()->set_ticket(reply.ticket());
  }
  attempt = send_hello(*transport, hello, options_.timeout);
  attempt.redirect_count = redirect_count;
}

void ClientConnection::handle_welcome(Attempt& attempt, const WireMessage& welcome) const {
  attempt.admission = answer_welcome(*attempt.stream, welcome, own_model_);
  attempt.stream->set_limits(std::min(options_.max_message_bytes, options_.max_world_bytes), options_.max_unread_bytes);
  if (!attempt.admission || attempt.admission->resume_key.empty()) return;
  // No limit is needed here: ClientSession disconnects if the server falls too far behind.
  attempt.stream->allow_resuming({options_.reconnect_for, std::numeric_limits<std::size_t>::max()});
}

void ClientConnection::reconnect(TimePoint now) {
  if (!resume_.stream) {
    if (back_off_.is_due(now)) start_resume();
    return;
  }
  resume_.stream->keep_alive(now);
  const std::optional<WireMessage> answer = await_answer(resume_, now);
  if (answer && answer->kind == MessageKind::Resumed) return handle_resumed(*answer, now);
  if (answer) handle_answer(resume_, *answer);
  if (resume_.admission) {
    current_.stream->give_up({DisconnectReason::SessionLost, "the server no longer had this client's session"});
  } else if (const std::optional<Disconnected> end = resume_.stream->end()) {
    current_.stream->note_failed_attempt(end->message);
    is_transient(end->reason) ? back_off_.note_failure(now) : current_.stream->give_up(*end);
    resume_ = {};
  }
}

void ClientConnection::start_resume() {
  const Admission& admission = *current_.admission;
  if (resume_count_ == 0) back_off_ = BackOff(admission.client);
  wire::Hello hello = hello_of(options_, credentials_);
  if (admission.room)
    *hello.mutable_room() = request_for(admission.room->name, admission.room->code, hello.room().spectate());
  // A session without a tick may never have been admitted, so an older login may still be there to replace.
  hello.set_rejoins(current_.hello.rejoins() || current_.stream->arrived_bytes() != 0);
  wire::Resume& request = *hello.mutable_resume();
  request.set_client(admission.client);
  request.set_attempt(++resume_count_);
  request.set_proof(current_.transport.prove(admission.resume_key, resume_count_));
  request.set_received_bytes(current_.stream->arrived_bytes());
  resume_ = send_hello(next_transport(), hello, back_off_.attempt_timeout());
}

// Another server of the world refuses the client for as long as the first still has its session.
Transport ClientConnection::next_transport() const {
  std::istringstream list(current_.stream->other_urls());
  const std::vector<std::string> others(std::istream_iterator<std::string>(list), {});
  if (resume_count_ % 2 == 1 || others.empty() || !current_.transport.redirect) return current_.transport;
  // A dead server's clients must not all go to the same one.
  const std::uint64_t turn = current_.admission->client + resume_count_ / 2;
  return current_.transport.redirect(others[turn % others.size()]).value_or(current_.transport);
}

void ClientConnection::handle_resumed(const WireMessage& message, TimePoint now) {
  wire::Receipt receipt;
  if (message.parse(MessageKind::Resumed, receipt) && current_.stream->can_resend_from(receipt.received_bytes())) {
    current_.stream->finish_resume(*resume_.stream, receipt.received_bytes());
    back_off_.note_success(now);
  } else {
    current_.stream->give_up({DisconnectReason::ProtocolError, "the server resumed from where this client never was"});
  }
  resume_ = {};
}

}  // namespace mayfly::detail
