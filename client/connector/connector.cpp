#include "connector.h"

#include <algorithm>

#include "net/keys.h"

namespace mayfly::detail {
namespace {

/// A firewall drops packets without a word. This leaves time for a lost one, and for the three round trips of quic://.
constexpr Duration longest_silence = std::chrono::milliseconds{1500};

/// Whether another attempt could go better.
bool is_passing(DisconnectReason reason) {
  using enum DisconnectReason;
  return reason == LinkLost || reason == ConnectFailed || reason == TimedOut || reason == ServerFull ||
         reason == Overloaded;
}

}  // namespace

void Connector::dial(Destination destination, const ClientOptions& options, Wish wish) {
  hang_up();
  destination_ = std::move(destination);
  options_ = options;
  wish_ = wish;
  current_ = call(hello(), options_.timeout);
  if (keeper_) return;
  keeper_ = network_->repeat(keep_alive_period, [this] {
    // If the game's thread has the lock, it is doing this work itself.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) pump();
  });
}

void Connector::hang_up() {
  for (Call* each : {&current_, &attempt_}) {
    if (each->stream) each->stream->close(client_left());
    *each = {};
  }
  attempt_count_ = 0;
}

void Connector::move_on() {
  const bool has_successor = attempt_.admission && current_.stream->end()->reason == DisconnectReason::SessionLost;
  Call successor = has_successor ? std::exchange(attempt_, {}) : Call{};
  hang_up();
  current_ = std::move(successor);
}

void Connector::pump() {
  network_->poll();
  if (!current_.stream) return;
  const TimePoint now = network_->now();
  current_.stream->keep_alive(now);
  if (!current_.admission) {
    if (const std::optional<WireMessage> answer = await_answer(current_, now)) admit(current_, *answer);
  } else if (attempt_.admission) {
    attempt_.stream->keep_alive(now);
  } else if (current_.stream->is_suspended()) {
    reconnect(now);
  } else {
    attempt_ = {};
  }
}

wire::Hello Connector::hello() const {
  wire::Hello hello = hello_of(options_);
  hello.set_inspects(wish_ == Wish::Records);
  hello.set_takes_datagrams(wish_ == Wish::TicksAndDatagrams);
  return hello;
}

Connector::Call Connector::call(const wire::Hello& hello, Duration patience, std::size_t url_index) const {
  auto stream =
      std::make_unique<MessageStream>(destination_->connect(*network_, url_index), *network_, options_.timeout);
  stream->set_limits(max_welcome_bytes, options_.max_unread_bytes);
  stream->set_times_out_silently(hello.has_resume());
  stream->send(MessageKind::Hello, {hello.SerializeAsString()});
  const TimePoint now = network_->now();
  return {std::move(stream), now + patience, {}, hello, patience, url_index, now + std::min(longest_silence, patience)};
}

std::optional<WireMessage> Connector::await_answer(Call& call, TimePoint now) const {
  std::optional<WireMessage> message = call.stream->receive();
  // On a link that was never established, the server cannot have heard the hello.
  const bool has_failed = !call.stream->is_established() && (call.stream->end() || now >= call.give_way_at);
  if (has_failed && call.url_index + 1 < destination_->url_count()) {
    const std::string failure =
        call.stream->address() + ": " + (call.stream->end() ? call.stream->end()->message : "no answer");
    call = this->call(call.hello, call.patience, call.url_index + 1);
    call.stream->note_failed_attempt(failure);
    return std::nullopt;
  }
  if (!message && now >= call.deadline) call.stream->close(DisconnectReason::TimedOut, "the handshake took too long");
  return message;
}

void Connector::admit(Call& call, const WireMessage& welcome) const {
  call.admission = answer_welcome(*call.stream, welcome, model_);
  call.stream->set_limits(std::min(options_.max_message_bytes, options_.max_world_bytes), options_.max_unread_bytes);
  if (!call.admission || call.admission->resume_key.empty()) return;
  // All is kept, since the client leaves if that is too much.
  call.stream->allow_resuming({options_.reconnect_for, std::numeric_limits<std::size_t>::max()});
}

void Connector::reconnect(TimePoint now) {
  if (!attempt_.stream) {
    if (back_off_.is_due(now)) start_attempt();
    return;
  }
  attempt_.stream->keep_alive(now);
  const std::optional<WireMessage> answer = await_answer(attempt_, now);
  if (answer && answer->kind == MessageKind::Resumed) return handle_resumed(*answer, now);
  if (answer) admit(attempt_, *answer);
  if (attempt_.admission) {
    current_.stream->give_up({DisconnectReason::SessionLost, "the server no longer had this client's session"});
  } else if (const std::optional<Disconnected> end = attempt_.stream->end()) {
    current_.stream->note_failed_attempt(end->message);
    is_passing(end->reason) ? back_off_.note_failure(now) : current_.stream->give_up(*end);
    attempt_ = {};
  }
}

void Connector::start_attempt() {
  const Admission& admission = *current_.admission;
  if (attempt_count_ == 0) back_off_ = BackOff(admission.client);
  wire::Hello hello = this->hello();
  wire::Resume& request = *hello.mutable_resume();
  request.set_client(admission.client);
  request.set_attempt(++attempt_count_);
  request.set_proof(derive_key(admission.resume_key, attempt_count_));
  request.set_received_bytes(current_.stream->arrived_bytes());
  attempt_ = call(hello, back_off_.patience());
}

void Connector::handle_resumed(const WireMessage& message, TimePoint now) {
  wire::Receipt receipt;
  if (message.parse(MessageKind::Resumed, receipt) && current_.stream->can_resend_from(receipt.received_bytes())) {
    current_.stream->finish_resume(*attempt_.stream, receipt.received_bytes());
    back_off_.note_success(now);
  } else {
    current_.stream->give_up({DisconnectReason::ProtocolError, "the server resumed from where this client never was"});
  }
  attempt_ = {};
}

}  // namespace mayfly::detail
