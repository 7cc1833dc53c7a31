#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/client_playback.h"
#include "excerpt.h"
#include "protocol/message_stream.h"

namespace mayfly::tool {

/// Plays a capture to one connected client, which gets no authority and whose requests are denied.
class ReplayStream {
 public:
  /// Throws CaptureError. So does step().
  ReplayStream(const detail::CaptureReader& file, const Excerpt& excerpt, double speed, detail::MessageStream& stream,
               TimePoint now);

  /// Sends what is due, and closes the stream at the end.
  void step(TimePoint now);

 private:
  void listen();
  /// Reads the ticks of the next recorded frame.
  void read_frame();
  void send(wire::Tick& tick);

  detail::Playback playback_;
  detail::ClientPlayback client_playback_;
  std::uint64_t last_tick_;
  double speed_;
  detail::MessageStream& stream_;

  TimePoint last_step_;
  /// In capture time, like `due_`.
  Seconds clock_{};
  Seconds due_{};
  std::vector<wire::Tick> ticks_;
  bool is_over_ = false;
  /// When the last tick was sent.
  std::optional<TimePoint> last_sent_;

  bool owes_synchronized_ = false;
  std::uint64_t frame_count_ = 0;
  /// Responses and acknowledgements to send with the next tick.
  wire::Tick replies_;
};

}  // namespace mayfly::tool
