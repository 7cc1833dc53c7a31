#include "replay_stream.h"

#include "capture/records.h"
#include "mayfly/core/command_status.h"

namespace mayfly::tool {
namespace {

using detail::MessageKind;

/// Playback pauses while a viewer has this much unsent.
constexpr std::size_t max_unsent_bytes = std::size_t{1} << 20U;
/// Keeps one fast replay from starving the other viewers.
constexpr int max_frames_per_step = 256;
constexpr int max_waiting_responses = 1024;
/// Disconnecting clears the viewer's world, so wait this long to let the viewer see the last tick.
constexpr Duration linger = std::chrono::seconds{1};

}  // namespace

ReplayStream::ReplayStream(const detail::CaptureReader& file, const Excerpt& excerpt, double speed,
                           detail::MessageStream& stream, TimePoint now)
    : playback_(file),
      client_playback_(playback_, excerpt.client, excerpt.from.value_or(0)),
      last_tick_(excerpt.to.value_or(UINT64_MAX)),
      speed_(speed),
      stream_(stream),
      last_step_(now) {
  client_playback_.seek_tick(excerpt.from.value_or(1) - 1);
  clock_ = due_ = std::chrono::nanoseconds(playback_.moment().time());
  const std::unique_ptr<detail::RecordedClient> state = client_playback_.state();
  if (state->connection() == nullptr) return;
  owes_synchronized_ = state->replica()->synchronized();
  if (playback_.moment().tick() == 0) return;
  std::ignore = ticks_.emplace_back().ParseFromString(encode_world(state->replica()->rows()));
  ticks_.back().set_number(playback_.moment().tick());
}

void ReplayStream::step(TimePoint now) {
  listen();
  const Seconds elapsed = now - std::exchange(last_step_, now);
  clock_ += elapsed * speed_;
  for (int frames = 0; clock_ >= due_ && !stream_.end(); ++frames) {
    if (frames == max_frames_per_step || stream_.unsent_bytes() > max_unsent_bytes) {
      clock_ = due_;
      return;
    }
    for (wire::Tick& tick : ticks_) send(tick);
    ticks_.clear();
    if (!is_over_) {
      read_frame();
      continue;
    }
    if (!last_sent_ || stream_.unsent_bytes() != 0) last_sent_ = now;
    if (now - *last_sent_ >= linger) stream_.close(DisconnectReason::ServerShutDown, "the capture is over");
    return;
  }
}

void ReplayStream::listen() {
  wire::PeerFrame frame;
  while (const std::optional<detail::WireMessage> message = stream_.receive()) {
    if (message->kind == MessageKind::Pulse) continue;
    if (!message->parse(MessageKind::PeerFrame, frame)) {
      stream_.close(DisconnectReason::ProtocolError, "the client sent a malformed message");
    } else if (frame.drain()) {
      stream_.close(DisconnectReason::ClientLeft, "the client has drained");
    }
    replies_.set_applied_frame(++frame_count_);
    for (const wire::Request& request : frame.requests()) {
      // The remaining requests time out.
      if (replies_.responses_size() >= max_waiting_responses) break;
      wire::Response& response = *replies_.add_responses();
      response.set_id(request.id());
      response.set_status(static_cast<std::uint32_t>(CommandStatus::PermissionDenied));
      response.set_payload("this server only plays a capture");
    }
  }
}

void ReplayStream::read_frame() {
  for (const capture::Record* record = nullptr; (record = client_playback_.next()) != nullptr;) {
    if (record->has_left() || detail::Playback::is_after(*record, last_tick_)) break;
    if (record->has_received()) std::ignore = ticks_.emplace_back().ParseFromString(record->received().tick());
    if (!record->has_frame_start()) continue;
    due_ = std::chrono::nanoseconds(record->frame_start().time());
    return;
  }
  is_over_ = true;
}

void ReplayStream::send(wire::Tick& tick) {
  if (tick.from_datagram()) {
    stream_.send(MessageKind::Tick, {tick.SerializeAsString()});
    return;
  }
  tick.clear_authority_changes();
  tick.clear_refusals();
  tick.clear_requests();
  tick.clear_responses();
  tick.clear_applied_frame();
  if (std::exchange(owes_synchronized_, false)) tick.set_synchronized(true);
  stream_.send(MessageKind::Tick, {tick.SerializeAsString(), replies_.SerializeAsString()});
  replies_.Clear();
}

}  // namespace mayfly::tool
