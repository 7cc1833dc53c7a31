#include "exchange.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <optional>

#include "base/printable.h"
#include "protocol/datagram.h"

namespace mayfly::detail {
namespace {

/// An honest server may have read this much more than it has said.
constexpr std::size_t max_unreceipted_bytes = std::size_t{16} << 20U;

/// An update can take a bit on the wire and fifty bytes in a list, so a frame takes no more ticks after this many.
constexpr std::uint64_t max_updates_per_frame = 1'000'000;

}  // namespace

void Exchange::receive_ticks(MessageStream& stream, const std::function<void()>& join, TimePoint now) {
  const std::uint64_t updates_before = mirror() != nullptr ? mirror()->update_count() : 0;
  const auto may_go_on = [&](const Result<>& applied, std::string_view bytes) {
    if (applied) {
      recorder_.received(bytes);
      log_refusals(now);
      return mirror()->update_count() - updates_before < max_updates_per_frame && !mirror()->is_frame_full();
    }
    const bool is_limit = applied.error().code == ErrorCode::LimitExceeded;
    stream.close(is_limit ? DisconnectReason::LimitExceeded : DisconnectReason::ProtocolError, applied.error().message);
    return false;
  };
  // Each follows its own tick of the stream if that is there, so a link that loses nothing skips nothing.
  gather_datagrams(stream);
  auto datagram = datagrams_.begin();
  const auto take_datagrams_up_to = [&](std::uint64_t tick) {
    for (; datagram != datagrams_.end() && datagram->first <= tick; ++datagram) {
      if (!may_go_on(mirror()->apply_datagram(datagram->second), {})) return false;
    }
    return true;
  };

  while (mirror() == nullptr || take_datagrams_up_to(mirror()->tick())) {
    const std::optional<WireMessage> message = stream.receive();
    if (!message) {
      if (mirror() != nullptr) take_datagrams_up_to(UINT64_MAX);
      return;
    }
    if (mirror() == nullptr) join();
    const bool is_tick = message->kind == MessageKind::Tick;
    if (!may_go_on(is_tick ? mirror()->apply(message->body, stream.clocks().own_ms(now)) : Mirror::malformed(),
                   message->body))
      return;
  }
}

void Exchange::gather_datagrams(MessageStream& stream) {
  datagrams_.clear();
  while (const auto datagram = stream.receive_datagram())
    datagrams_.emplace_back(tick_of_datagram(*datagram), *datagram);
  std::ranges::sort(datagrams_);
}

std::string_view Exchange::take_frame(const SessionClocks& clocks, TimePoint now) {
  const auto& calls = replicator_.calls().pending();
  for (wire::Request& request : *replicator_.outbox().frame.mutable_requests()) {
    const auto call = calls.find(RequestId{request.id()});
    const TimePoint deadline = call != calls.end() ? std::max(call->second.deadline, now) : now;
    request.set_timeout_ms(
        static_cast<std::uint32_t>(std::chrono::ceil<std::chrono::milliseconds>(deadline - now).count()));
    request.set_deadline_ms(clocks.remote_ms(deadline));
  }
  return mirror()->take_frame();
}

void Exchange::log_refusals(TimePoint now) {
  for (const wire::Refusal& refusal : mirror()->refusals()) {
    const ComponentType* type = mirror()->replica().model().find_component(refusal.component());
    if (type == nullptr || refusal.reason().empty() || !log_limiter_.take_line(now)) continue;
    logger_.warn("the server refused a write to {} of entity {}: {}", printable(type->name), refusal.entity(),
                 printable(refusal.reason()));
  }
}

void Exchange::send_frame(MessageStream& stream, const std::function<bool()>& is_worker, TimePoint now) {
  const std::string_view frame = mirror() != nullptr ? take_frame(stream.clocks(), now) : std::string_view();
  if (!frame.empty()) {
    recorder_.sent(frame);
    stream.send(MessageKind::PeerFrame, {frame});
    next_pulse_ = now + pulse_period;
  } else if (now >= next_pulse_) {
    if (is_worker()) stream.send(MessageKind::Pulse, {});
    next_pulse_ = now + pulse_period;
  }
  const std::size_t unacknowledged = mirror() != nullptr ? mirror()->unacknowledged_bytes() : 0;
  // A server could acknowledge frames that it has not read, or keep its receipts back.
  const std::size_t unreceipted = stream.kept_bytes() - std::min(stream.kept_bytes(), max_unreceipted_bytes);
  if (std::max({unacknowledged, unreceipted, stream.unsent_bytes()}) > options_.max_unacknowledged_bytes) {
    stream.close(DisconnectReason::LimitExceeded, "the server is not keeping up with what this client sends");
  }
}

}  // namespace mayfly::detail
