#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "commands.h"
#include "listener/listener.h"
#include "net/network.h"
#include "replay_stream.h"
#include "sessions/acceptor.h"

namespace mayfly::tool {

/// A server that plays a capture to each client that connects, from the start of the excerpt.
class ReplayServer {
 public:
  /// Starts listening. Throws CaptureError.
  ReplayServer(detail::Network& network, ServerOptions options, Excerpt excerpt, double speed,
               const Terminal& terminal);
  ReplayServer(const ReplayServer&) = delete;
  ReplayServer& operator=(const ReplayServer&) = delete;
  /// Disconnects the viewers cleanly.
  ~ReplayServer();

  /// Includes the port that was bound.
  [[nodiscard]] const std::string& url() const { return options_.url; }
  /// Never blocks.
  void step();

 private:
  struct Viewer {
    std::unique_ptr<detail::MessageStream> stream;
    std::optional<ReplayStream> replay{};
  };

  void show(Viewer& viewer);

  detail::Network& network_;
  Excerpt excerpt_;
  /// Each viewer copies this reader, so the file is scanned only once and may be moved during the replay.
  std::optional<detail::CaptureReader> file_;
  double speed_;
  ServerOptions options_;
  std::shared_ptr<const detail::SchemaModel> model_;
  std::optional<detail::Acceptor> acceptor_;
  std::optional<detail::Listener> listener_;
  std::list<Viewer> viewers_;
};

}  // namespace mayfly::tool
