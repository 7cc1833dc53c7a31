#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "capture/capture_reader.h"
#include "mayfly/client_options.h"
#include "net/network.h"
#include "connector/connector.h"



namespace mayfly::tool {

/// Keeps what a server sends an inspector in a temporary file, which is then a capture like any other.
class LiveCapture {
 public:
  static constexpr std::uint64_t default_max_bytes = std::uint64_t{4} << 30U;

  /// Starts to connect. Throws CaptureError.
  LiveCapture(std::unique_ptr<detail::Network> network, const ClientOptions& options,
              std::uint64_t max_bytes = default_max_bytes);
  LiveCapture(const LiveCapture&) = delete;
  LiveCapture& operator=(const LiveCapture&) = delete;
  ~LiveCapture();

  /// Takes what has come, and never blocks. Between steps, a thread keeps the connection alive.
  void step();

  /// Whether there is a header and a keyframe.
  [[nodiscard]] bool has_begun() const { return frame_count_ >= 2; }
  [[nodiscard]] detail::CaptureReader open() const;
  /// Why no more will come, as a sentence for people.
  [[nodiscard]] const std::optional<std::string>& end() const { return end_; }

 private:
  /// Returns why it cannot.
  [[nodiscard]] std::optional<std::string> keep(std::string_view bytes);

  std::string url_;
  std::uint64_t max_bytes_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  detail::Connector connector_;
  std::uint64_t size_ = 0;
  std::uint64_t frame_count_ = 0;
  std::optional<std::string> end_;
};

}  // namespace mayfly::tool
