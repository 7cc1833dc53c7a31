#include "bot.h"

#include <algorithm>

#include "base/printable.h"

namespace mayfly::tool {
namespace {

/// A paused server keeps the connection alive but never answers.
constexpr std::chrono::seconds longest_wait{60};

}  // namespace

Bot::Bot(Shared& shared, const detail::Destination& destination, detail::Credentials credentials)
    : shared_(shared),
      session_(shared.network, shared.model, {.keeps_rows = false, .releases_authority = true}),
      started_at_(shared.network.now()) {
  session_.connection().open(destination.transport(shared.network), std::move(credentials));
  ++shared_.stats.started;
}

void Bot::step() {
  if (has_ended_) return;
  const TimePoint now = shared_.network.now();
  session_.connection().update();
  session_.receive({.on_join = [this] { shared_.model = session_.connection().admission()->model; },
                    .on_changes =
                        [this](const detail::ChangeSet& changes) {
                          handle(changes);
                          return Result<>();
                        }});
  if (!joined_at_ && now - started_at_ > longest_wait)
    stream().close(DisconnectReason::TimedOut, "joining took over a minute");
  if (!frames_in_flight_.empty() && now - frames_in_flight_.front().second > longest_wait) {
    stream().close(DisconnectReason::TimedOut, "the server has not taken a frame for a minute");
  }
  if (stream().end()) {
    ++shared_.stats.failures[std::string(to_string(stream().end()->reason)) + " (" +
                             detail::ensure_printable(stream().end()->message) + ")"];
    end();
  } else if (joined_at_ && now >= next_frame_) {
    send_frame(now);
  }
}

void Bot::leave() {
  if (has_ended_) return;
  if (!joined_at_) ++shared_.stats.failures["still joining"];
  end();
  stream().close(detail::client_left());
}

void Bot::handle(const detail::ChangeSet& changes) {
  const TimePoint now = shared_.network.now();
  const std::uint64_t applied = session_.replica()->held_rows().applied_frame();
  for (; !frames_in_flight_.empty() && frames_in_flight_.front().first <= applied; frames_in_flight_.pop_front())
    shared_.stats.round_trips.add(now - frames_in_flight_.front().second);
  if (changes.synchronized && !joined_at_) {
    joined_at_ = now;
    traffic_to_join_ = stream().traffic();
    shared_.stats.join_times.add(now - started_at_);
    shared_.stats.join_bytes += traffic_to_join_.bytes_received;
  }
}

void Bot::send_frame(TimePoint now) {
  wire::PeerFrame empty;
  session_.send(empty);
  frames_in_flight_.emplace_back(session_.replica()->held_rows().sent_frame(), now);
  // Add jitter, or each frame would arrive at the same phase of the server's tick.
  const Seconds pause = shared_.frame_period * std::uniform_real_distribution(0.5, 1.5)(shared_.random);
  // Schedule from the due time to hold the rate, but do not catch up after a long stall.
  const TimePoint due = std::clamp(next_frame_, now - std::chrono::milliseconds{10}, now);
  next_frame_ = due + std::chrono::round<Duration>(pause);
}

void Bot::end() {
  has_ended_ = true;
  if (!joined_at_) return;
  // Count unacknowledged frames too, so that a frozen server shows in the round-trip times.
  for (const auto& [frame, sent] : frames_in_flight_) shared_.stats.round_trips.add(shared_.network.now() - sent);
  shared_.stats.time_connected += shared_.network.now() - *joined_at_;
  shared_.stats.bytes_received += stream().traffic().bytes_received - traffic_to_join_.bytes_received;
  shared_.stats.bytes_sent += stream().traffic().bytes_sent - traffic_to_join_.bytes_sent;
}

}  // namespace mayfly::tool
