#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "inspection.h"
#include "live_capture.h"

namespace mayfly::tool {

/// A running server or room, and the Inspection of what it has sent.
class LiveInspection {
 public:
  using Warn = std::function<void(const std::string& text)>;

  /// Starts to connect. `warn` is told once if a stream that has begun ends. Throws CaptureError.
  LiveInspection(const ClientOptions& options, Warn warn)
      : capture_(detail::make_socket_network(), options), warn_(std::move(warn)) {}

  /// Takes what has arrived. Throws CaptureError if the stream does not start as a capture.
  void step() {
    capture_.step();
    if (!inspection_ && capture_.has_begun()) inspection_.emplace(capture_.open(), "", /*is_live=*/true);
    if (!inspection_ || !capture_.end() || std::exchange(has_told_end_, true)) return;
    warn_(*capture_.end());
    inspection_->note_end(*capture_.end());
  }

  [[nodiscard]] const LiveCapture& capture() const { return capture_; }
  /// Null until the first keyframe has arrived.
  [[nodiscard]] Inspection* inspection() { return inspection_ ? &*inspection_ : nullptr; }

 private:
  LiveCapture capture_;
  Warn warn_;
  std::optional<Inspection> inspection_;
  bool has_told_end_ = false;
};

}  // namespace mayfly::tool
