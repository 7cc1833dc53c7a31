#include "bot.h"

#include <algorithm>
#include "mayfly/client_options.h"

#include "base/printable.h"
#include "connector/handshake.h"
#include "mayfly/core/authority.h"

namespace mayfly::tool {
namespace {

/// A server that is paused keeps a connection alive and never answers.
constexpr std::chrono::seconds longest_wait{60};

}  // namespace

Bot::Bot(Shared& shared, const detail::Destination& destination, const ClientOptions& options)
    : shared_(shared),
      stream_(destination.connect(shared.network), shared.network, options.timeout),
      started_at_(shared.network.now()) {
  stream_.set_limits(options.max_message_bytes, options.max_unread_bytes);
  wire::Hello hello = detail::hello_of(options);
  hello.set_takes_datagrams(true);
  stream_.send(detail::MessageKind::Hello, {hello.SerializeAsString()});
  ++shared_.stats.started;
}

void Bot::step() {
  if (has_ended_) return;
  const TimePoint now = shared_.network.now();
  stream_.keep_alive(now);
  while (const std::optional<detail::WireMessage> message = stream_.receive()) {
    if (!std::exchange(is_admitted_, true)) {
      answer_welcome(stream_, *message, shared_.model);
    } else if (!message->parse(detail::MessageKind::Tick, shared_.tick) || !follow(shared_.tick, now)) {
      stream_.close(DisconnectReason::ProtocolError, "the server sent a malformed tick");
    }
  }
  while (stream_.receive_datagram()) {
  }
  if (!joined_at_ && now - started_at_ > longest_wait)
    stream_.close(DisconnectReason::TimedOut, "joining took over a minute");
  if (!frames_in_flight_.empty() && now - frames_in_flight_.front() > longest_wait) {
    stream_.close(DisconnectReason::TimedOut, "the server has not taken a frame for a minute");
  }
  if (stream_.end()) {
    ++shared_.stats.failures[std::string(to_string(stream_.end()->reason)) + " (" +
                             detail::ensure_printable(stream_.end()->message) + ")"];
    end();
  } else if (!frame_.releases().empty() || (joined_at_ && now >= next_frame_)) {
    send_frame(now);
  }
}

void Bot::leave() {
  if (has_ended_) return;
  if (!joined_at_) ++shared_.stats.failures["still joining"];
  end();
  stream_.close(detail::client_left());
}

bool Bot::follow(const wire::Tick& tick, TimePoint now) {
  if (tick.applied_frame() > applied_frame_ + frames_in_flight_.size()) return false;
  for (; applied_frame_ < tick.applied_frame(); ++applied_frame_, frames_in_flight_.pop_front()) {
    shared_.stats.round_trips.add(now - frames_in_flight_.front());
  }
  follow_authority(tick);
  if (tick.synchronized() && !joined_at_) {
    joined_at_ = now;
    traffic_to_join_ = stream_.traffic();
    shared_.stats.join_times.add(now - started_at_);
    shared_.stats.join_bytes += traffic_to_join_.bytes_received;
  }
  return true;
}

void Bot::follow_authority(const wire::Tick& tick) {
  for (const wire::AuthorityChange& change : tick.authority_changes()) {
    const std::pair row(change.entity(), change.component());
    const auto state = static_cast<Authority>(change.state());
    if (state == Authority::Authoritative) {
      epochs_[row] = change.epoch();
    } else if (const auto held = epochs_.extract(row); held && state == Authority::LossImminent) {
      wire::Release& release = *frame_.add_releases();
      release.set_entity(change.entity());
      release.set_component(change.component());
      release.set_epoch(held.mapped());
    }
  }
  for (const auto* gone : {&tick.deleted_entities(), &tick.departed_entities()}) {
    for (const std::uint64_t entity : *gone)
      epochs_.erase(epochs_.lower_bound({entity, 0}), epochs_.upper_bound({entity, UINT32_MAX}));
  }
}

void Bot::send_frame(TimePoint now) {
  stream_.send(detail::MessageKind::PeerFrame, {frame_.SerializeAsString()});
  frame_.Clear();
  frames_in_flight_.push_back(now);
  // A steady period would meet the server's tick at the same point every time.
  const Seconds pause = shared_.frame_period * std::uniform_real_distribution(0.5, 1.5)(shared_.random);
  // From when it was due, so that the rate holds; but a long hitch is not made up for.
  const TimePoint due = std::clamp(next_frame_, now - std::chrono::milliseconds{10}, now);
  next_frame_ = due + std::chrono::round<Duration>(pause);
}

void Bot::end() {
  has_ended_ = true;
  if (!joined_at_) return;
  // Leaving these out would hide a server that has frozen.
  for (const TimePoint sent : frames_in_flight_) shared_.stats.round_trips.add(shared_.network.now() - sent);
  shared_.stats.time_connected += shared_.network.now() - *joined_at_;
  shared_.stats.bytes_received += stream_.traffic().bytes_received - traffic_to_join_.bytes_received;
  shared_.stats.bytes_sent += stream_.traffic().bytes_sent - traffic_to_join_.bytes_sent;
}

}  // namespace mayfly::tool
