#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "base/files.h"
#include "capture/capture_reader.h"
#include "connector/connector.h"
#include "mayfly/client_options.h"
#include "net/network.h"

namespace mayfly::tool {

/// Writes a live server's inspection stream to a temporary file, which can be read as an ordinary capture.
class LiveCapture {
 public:
  static constexpr std::uint64_t default_max_bytes = std::uint64_t{4} << 30U;

  /// Starts to connect. Throws CaptureError.
  LiveCapture(std::unique_ptr<detail::Network> network, const ClientOptions& options,
              std::uint64_t max_bytes = default_max_bytes);
  LiveCapture(const LiveCapture&) = delete;
  LiveCapture& operator=(const LiveCapture&) = delete;
  ~LiveCapture();

  /// Stores the data received so far. Never blocks. Between steps, a thread keeps the connection alive.
  void step();

  /// Whether the header and a keyframe have arrived.
  [[nodiscard]] bool has_begun() const { return frame_count_ >= 2; }
  [[nodiscard]] detail::CaptureReader open() const;
  /// Why the stream ended, as a message for the user.
  [[nodiscard]] const std::optional<std::string>& end() const { return end_; }
  /// Whether the host has no room to match the options, which a host of rooms also says if they name none.
  [[nodiscard]] bool has_no_such_room() const { return has_no_such_room_; }

 private:
  /// Appends `bytes` to the file. Returns an error message on failure.
  [[nodiscard]] std::optional<std::string> keep(std::string_view bytes);

  std::string url_;
  std::uint64_t max_bytes_;
  detail::ScratchFile scratch_;
  detail::Connector connector_;
  std::uint64_t size_ = 0;
  std::uint64_t frame_count_ = 0;
  std::optional<std::string> end_;
  bool has_no_such_room_ = false;
};

}  // namespace mayfly::tool
