#include "client_connection.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

/// A firewall may drop packets silently. The delay allows for one lost packet, and for the three round trips of
/// quic://.
constexpr Duration fallback_delay = std::chrono::milliseconds{1500};

/// Whether another attempt could succeed.
bool is_transient(DisconnectReason reason) {
  using enum DisconnectReason;
  return reason == LinkLost || reason == ConnectFailed || reason == TimedOut || reason == ServerFull ||
         reason == Overloaded;
}

}  // namespace

void ClientConnection::open(Transport transport, Credentials credentials) {
  close();
  transport_ = std::move(transport);
  credentials_ = std::move(credentials);
  current_ = send_hello(hello_of(options_, credentials_), options_.timeout);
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
  if (!current_.stream) return;
  const TimePoint now = clock_.now();
  current_.stream->keep_alive(now);
  if (!current_.admission) {
    if (const std::optional<WireMessage> answer = await_answer(current_, now)) handle_welcome(current_, *answer);
  } else if (resume_.admission) {
    resume_.stream->keep_alive(now);
  } else if (current_.stream->is_suspended()) {
    reconnect(now);
  } else {
    resume_ = {};
  }
}

ClientConnection::Attempt ClientConnection::send_hello(const wire::Hello& hello, Duration timeout,
                                                       std::size_t url_index) const {
  auto stream = std::make_unique<MessageStream>(transport_.open_link(url_index), clock_, options_.timeout);
  stream->set_limits(max_welcome_bytes, options_.max_unread_bytes);
  stream->set_times_out_silently(hello.has_resume());
  stream->send(MessageKind::Hello, {hello.SerializeAsString()});
  const TimePoint now = clock_.now();
  return {std::move(stream), now + timeout, {}, hello, timeout, url_index, now + std::min(fallback_delay, timeout)};
}

std::optional<WireMessage> ClientConnection::await_answer(Attempt& attempt, TimePoint now) const {
  std::optional<WireMessage> message = attempt.stream->receive();
  // Fall back only if the link was never established, so that the server cannot have received the Hello.
  const bool has_failed = !attempt.stream->is_established() && (attempt.stream->end() || now >= attempt.fall_back_at);
  if (has_failed && attempt.url_index + 1 < transport_.url_count) {
    const std::string failure =
        attempt.stream->address() + ": " + (attempt.stream->end() ? attempt.stream->end()->message : "no answer");
    attempt = send_hello(attempt.hello, attempt.timeout, attempt.url_index + 1);
    attempt.stream->note_failed_attempt(failure);
    return std::nullopt;
  }
  if (!message && now >= attempt.deadline)
    attempt.stream->close(DisconnectReason::TimedOut, "the handshake took too long");
  return message;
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
  if (answer) handle_welcome(resume_, *answer);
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
  wire::Resume& request = *hello.mutable_resume();
  request.set_client(admission.client);
  request.set_attempt(++resume_count_);
  request.set_proof(transport_.prove(admission.resume_key, resume_count_));
  request.set_received_bytes(current_.stream->arrived_bytes());
  resume_ = send_hello(hello, back_off_.attempt_timeout());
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
