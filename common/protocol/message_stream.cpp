#include "message_stream.h"

#include <algorithm>
#include <utility>

#include "goodbye_text.h"
#include "mayfly/core/usage_error.h"
#include "mayfly/wire.pb.h"
#include "wire_enums.h"

namespace mayfly::detail {
namespace {

using std::chrono::milliseconds;

constexpr int heartbeats_per_timeout = 4;

/// Acknowledge this often, to keep the other end's resend log small.
constexpr std::uint64_t bytes_per_receipt = std::uint64_t{32} * 1024;

/// A longer list is ignored, since a server keeps what a client sends too.
constexpr std::size_t max_other_urls_bytes = 8192;

std::string describe_other_protocol(char first_byte) {
  if (first_byte == '\x15' || first_byte == '\x16') return "the other end speaks TLS, and this one plain tcp://";
  // "GET" or "HTTP".
  if (first_byte == 'G' || first_byte == 'H')
    return "the other end does not speak Mayfly's protocol, but perhaps HTTP, as ws:// and wss:// do";
  return "the other end does not speak Mayfly's protocol";
}

}  // namespace

Duration checked_timeout(Duration timeout) {
  if (timeout < shortest_timeout || timeout > longest_timeout) misuse({"timeout must be from 500 ms to 24 hours"});
  return timeout;
}

MessageStream::MessageStream(std::shared_ptr<Link> link, const Clock& clock, Duration timeout)
    : link_(std::move(link)),
      clock_(clock),
      timeout_(timeout),
      heartbeat_period_(timeout / heartbeats_per_timeout),
      last_sent_(clock.now()) {
  link_->last_received_at = last_sent_;
}

MessageStream::~MessageStream() {
  lease.reset();
  if (!link_) return;
  link_->close();
  // The link may linger after closing, and its memory no longer counts towards any limit.
  link_->input.release();
}

void MessageStream::set_limits(std::size_t message_bytes, std::size_t unread_bytes) {
  max_message_bytes_ = message_bytes;
  want_input(max_unread_bytes_ = unread_bytes);
}

void MessageStream::trim() {
  link_->trim();
  sent_.trim();
}

void MessageStream::limit_input_growth(std::size_t bytes) {
  input_growth_limit_ = link_->input.size() + std::min(bytes, throttle.max_read_size());
  want_input(wanted_input_);
  if (!end_) link_->resume_reading();
}

void MessageStream::want_input(std::size_t bytes) {
  link_->input_limit = std::min(wanted_input_ = bytes, input_growth_limit_);
}

void MessageStream::set_remote_timeout(std::uint32_t milliseconds) {
  const Duration timeout = std::chrono::milliseconds{milliseconds};
  heartbeat_period_ = std::clamp(timeout, shortest_timeout, timeout_) / heartbeats_per_timeout;
}

std::uint32_t MessageStream::timeout_ms() const {
  return static_cast<std::uint32_t>(std::chrono::floor<milliseconds>(timeout_).count());
}

void MessageStream::send(MessageKind kind, std::initializer_list<std::string_view> parts) {
  if (end_) return;
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  MessageHeader::Buffer buffer{};
  const std::string_view header = MessageHeader::write(kind, size, buffer);
  const auto append_to = [&](auto& queue) {
    queue.append(header);
    for (const std::string_view part : parts) queue.append(part);
  };
  const std::size_t framed_size = header.size() + size;
  const bool is_kept = can_resume() && outlives_link(kind);
  traffic_.bytes_sent += framed_size;
  if (is_kept) append_to(sent_);
  if (link_->is_abandoned) {
    bytes_without_link_ += is_kept ? framed_size : 0;
  } else if (is_kept) {
    corked_bytes_ += framed_size;
    if (!is_corked_ || sent_.size() > resuming_.max_bytes) write_kept_bytes();
  } else {
    write_kept_bytes();
    if (!std::exchange(preamble_sent_, true)) link_->output.append(preamble);
    append_to(link_->output);
    link_->flush();
  }
  last_sent_ = clock_.now();
  if (sent_.size() > resuming_.max_bytes) sent_.forget_before(sent_.end() - resuming_.max_bytes);
  if (bytes_without_link_ > resuming_.max_bytes) {
    give_up({DisconnectReason::SessionLost,
             "over " + std::to_string(resuming_.max_bytes) + " bytes were waiting for the connection to come back"});
  }
}

void MessageStream::write_kept_bytes() {
  if (corked_bytes_ != 0) link_->write(sent_.view().substr(sent_.size() - std::exchange(corked_bytes_, 0)));
}

std::optional<WireMessage> MessageStream::receive() {
  const TimePoint now = clock_.now();
  while (!end_) {
    if (link_->unread_bytes() != 0 && throttle.holds_back(now)) {
      link_->resume_reading();
      if (!throttle.has_held_back_for(timeout_, now)) return std::nullopt;
      close(DisconnectReason::LimitExceeded, "the client keeps sending more than " + throttle.describe());
    } else if (const std::optional<WireMessage> message = skip_preamble() ? take_message() : std::nullopt) {
      if (!handle_control_message(*message)) return message;
    } else if (end_ || !decode_more()) {
      break;
    }
  }
  throttle.note_caught_up();
  if (!end_) watch_link(now);
  if (outage_ && !is_suspended()) close(outage_->reason, outage_->message);
  link_->resume_reading();
  return std::nullopt;
}

void MessageStream::queue_datagram(std::string_view datagram) {
  traffic_.bytes_sent += datagram.size();
  link_->datagram_output.push(datagram);
}

std::optional<std::string_view> MessageStream::receive_datagram() {
  if (link_->datagram_input.empty()) return std::nullopt;
  traffic_.bytes_received += link_->datagram_input.front().size();
  return link_->datagram_input.pop();
}

void MessageStream::ask_for_whole_rows() {
  if (!outage_) send_receipt(MessageKind::Heartbeat, {.wants_whole_rows = true});
}

void MessageStream::keep_alive(TimePoint now) {
  if (end_) return;
  while ((link_->unread_bytes() == link_->input.size() || !throttle.holds_back(now)) && decode_more()) {
  }
  // Do not time out while this end has stopped reading.
  if (link_->input_full() || link_->unread_bytes() > link_->input.size()) link_->last_received_at = now;
  if (!outage_ && !link_->end && now - link_->last_received_at >= timeout_) {
    lose_link(DisconnectReason::TimedOut, "nothing was heard for " + std::to_string(timeout_ms()) + " ms", now);
  }
  watch_link(now);
  if (!preamble_sent_ || outage_) return;
  const bool is_receipt_due = can_resume() && received_ - receipted_ >= bytes_per_receipt;
  const bool is_clock_due = shares_clock_ && clocks_.is_reading_due(now) && link_->unsent_bytes() == 0;
  if (is_receipt_due || is_clock_due || (link_->unsent_bytes() == 0 && now - last_sent_ >= heartbeat_period_))
    send_receipt(MessageKind::Heartbeat, {});
}

std::optional<Duration> MessageStream::measure_round_trip(TimePoint now, Duration period) {
  if (outage_) probed_at_.reset();
  // Timed from the echo, so that jitter cannot bring two probes closer together.
  if (round_trip_) next_probe_ = now + period;
  if (!outage_ && now >= next_probe_ && (!probed_at_ || now - *probed_at_ >= timeout_)) {
    send_receipt(MessageKind::Heartbeat, {.probe = ++last_probe_});
    probed_at_ = clock_.now();
  }
  return std::exchange(round_trip_, std::nullopt);
}

void MessageStream::share_clock() {
  shares_clock_ = true;
  send_receipt(MessageKind::Heartbeat, {});
}

void MessageStream::announce_other_urls(const std::string& urls) {
  if (urls == announced_urls_) return;
  announced_urls_ = urls;
  send_receipt(MessageKind::Heartbeat, {.other_urls = urls});
}

void MessageStream::close(DisconnectReason reason, const std::string& message) {
  if (end_) return;
  wire::Goodbye goodbye;
  goodbye.set_reason(static_cast<std::uint32_t>(reason));
  goodbye.set_message(message);
  if (reason != DisconnectReason::TimedOut || !times_out_silently_)
    send(MessageKind::Goodbye, {goodbye.SerializeAsString()});
  end_ = {reason, message};
  link_->close();
}

void MessageStream::hang_up(const Disconnected& why) {
  if (end_) return;
  end_ = why;
  link_->close();
}

void MessageStream::drop(DisconnectReason reason, const std::string& message) {
  close(reason, message);
  link_->abort();
  link_->input.release();
  sent_.forget_all();
  link_->trim();
}

void MessageStream::give_up(Disconnected why) {
  resuming_ = {};
  sent_.forget_all();
  bytes_without_link_ = 0;
  outage_ = std::move(why);
  link_->is_abandoned = false;
}

void MessageStream::give_up() {
  Disconnected why = outage_.value();
  if (!last_failure_.empty()) why.message += ", and the last attempt to reconnect failed: " + last_failure_;
  give_up(std::move(why));
}

std::uint64_t MessageStream::arrived_bytes() const {
  return received_ + summarize_input(link_->input.view()).session_bytes;
}

void MessageStream::answer_resume(MessageStream& fresh, std::uint64_t resend_from) {
  adopt_link(fresh);
  send_receipt(MessageKind::Resumed, {});
  announce_other_urls(std::exchange(announced_urls_, {}));
  resend(resend_from);
}

void MessageStream::finish_resume(MessageStream& fresh, std::uint64_t resend_from) {
  ByteQueue unread;
  unread.append(link_->input.view().substr(0, summarize_input(link_->input.view()).whole_bytes));
  unread.append(fresh.link_->input.view());
  adopt_link(fresh);
  link_->input = std::move(unread);
  resend(resend_from);
}

void MessageStream::adopt_link(MessageStream& fresh) {
  link_->abort();
  link_ = std::move(fresh.link_);
  want_input(max_unread_bytes_);
  preamble_sent_ = fresh.preamble_sent_;
  preamble_seen_ = true;
  last_failure_.clear();
  bytes_without_link_ = 0;
  outage_.reset();
  clocks_.send_reading_soon();
  throttle.note_caught_up();
}

void MessageStream::resend(std::uint64_t from) {
  sent_.forget_before(from);
  link_->write(sent_.view());
}

void MessageStream::send_receipt(MessageKind kind, const ReceiptExtras& extras) {
  wire::Receipt receipt;
  receipt.set_probe(extras.probe);
  receipt.set_echo(extras.echo);
  receipt.set_wants_whole_rows(extras.wants_whole_rows);
  if (!extras.other_urls.empty()) receipt.set_other_urls(std::string(extras.other_urls));
  if (const TimePoint now = clock_.now(); shares_clock_ && clocks_.is_reading_due(now)) {
    receipt.set_clock_ms(clocks_.own_ms(now));
    clocks_.note_reading_sent(now);
  }
  if (can_resume()) receipt.set_received_bytes(receipted_ = received_);
  send(kind, {receipt.SerializeAsString()});
}

bool MessageStream::decode_more() {
  const std::size_t size_before = link_->input.size();
  const std::size_t taken = link_->decode();
  // take_message() charges for messages. Charge here for TLS and WebSocket, whose padding and tiny frames cost time.
  throttle.spend(0, taken - std::min(taken, link_->input.size() - size_before));
  has_decoded_ = has_decoded_ || taken != 0;
  return taken != 0;
}

bool MessageStream::skip_preamble() {
  if (preamble_seen_) return true;
  const std::string_view start = link_->input.view().substr(0, preamble.size());
  if (!preamble.starts_with(start)) {
    close(DisconnectReason::ProtocolError, describe_other_protocol(start[0]));
  } else if (start == preamble) {
    link_->input.consume(preamble.size());
    preamble_seen_ = true;
  }
  return preamble_seen_;
}

std::optional<WireMessage> MessageStream::take_message() {
  const std::string_view input = link_->input.view();
  const MessageHeader header = MessageHeader::read(input);
  if (header.state == MessageHeader::State::Malformed) {
    close(DisconnectReason::ProtocolError, "a message has a malformed header");
  } else if (header.body_size > max_message_bytes_) {
    close(DisconnectReason::LimitExceeded, "a message of " + std::to_string(header.body_size) +
                                               " bytes is over the limit of " + std::to_string(max_message_bytes_));
  }
  if (end_) return std::nullopt;
  const std::size_t total_size =
      header.state == MessageHeader::State::Whole ? header.size + header.body_size : input.size() + 1;
  const bool is_whole = input.size() >= total_size;
  want_input(std::max(max_unread_bytes_, is_whole ? 0 : total_size));
  if (!is_whole) return std::nullopt;
  link_->input.consume(total_size);
  traffic_.bytes_received += total_size;
  throttle.spend(1, total_size);
  return WireMessage{header.kind, input.substr(header.size, header.body_size), total_size};
}

bool MessageStream::handle_control_message(const WireMessage& message) {
  if (message.kind == MessageKind::Goodbye) {
    handle_goodbye(message);
  } else if (message.kind == MessageKind::Heartbeat) {
    handle_receipt(message);
  } else {
    if (outlives_link(message.kind)) received_ += message.framed_size;
    return false;
  }
  return true;
}

void MessageStream::handle_receipt(const WireMessage& message) {
  wire::Receipt receipt;
  if (!message.parse(MessageKind::Heartbeat, receipt) || (can_resume() && receipt.received_bytes() > sent_.end())) {
    close(DisconnectReason::ProtocolError, "a heartbeat is malformed");
    return;
  }
  if (can_resume()) sent_.forget_before(receipt.received_bytes());
  const TimePoint now = clock_.now();
  clocks_.receive_reading(receipt.clock_ms(), now);
  wants_whole_rows_ = wants_whole_rows_ || receipt.wants_whole_rows();
  if (const std::string& urls = receipt.other_urls(); !urls.empty() && urls.size() <= max_other_urls_bytes)
    received_urls_ = urls;
  if (probed_at_ && receipt.echo() == last_probe_) {
    round_trip_ = now - *probed_at_;
    probed_at_.reset();
  }
  // Rate-limit echoes, so that a flood of probes is not reflected.
  if (receipt.probe() == 0 || now < next_echo_) return;
  next_echo_ = now + shortest_probe_period;
  is_probed_ = true;
  send_receipt(MessageKind::Heartbeat, {.echo = receipt.probe()});
}

void MessageStream::handle_goodbye(const WireMessage& message) {
  wire::Goodbye goodbye;
  const bool understood = message.parse(MessageKind::Goodbye, goodbye) && is_wire_reason(goodbye.reason());
  end_ = {understood ? static_cast<DisconnectReason>(goodbye.reason()) : DisconnectReason::LinkLost,
          goodbye_text(goodbye.message())};
  link_->close();
}

void MessageStream::watch_link(TimePoint now) {
  if (!outage_ && link_->end) lose_link(DisconnectReason::LinkLost, *link_->end, now);
  if (outage_ && is_suspended() && now >= suspended_until_) give_up();
}

void MessageStream::lose_link(DisconnectReason reason, std::string cause, TimePoint now) {
  if (!link_->established && !last_failure_.empty()) cause += "; before that, " + last_failure_;
  outage_ = {link_->established ? reason : DisconnectReason::ConnectFailed, std::move(cause)};
  if (!can_resume() || summarize_input(link_->input.view()).has_goodbye) return;
  // Abort without a Goodbye, which would stop the other end from waiting for a resume.
  link_->abort();
  link_->is_abandoned = true;
  suspended_until_ = now + resuming_.grace;
}

}  // namespace mayfly::detail
