#pragma once

#include <spdlog/fwd.h>

#include <cstddef>
#include <list>
#include <memory>
#include <string>

#include "capture/chunk_feed.h"
#include "capture/recorder.h"
#include "sessions/acceptor.h"

namespace mayfly::detail {

/// The connections that are streamed a live capture. They are not admitted as clients, so the game never sees them.
class Inspectors {
 public:
  Inspectors(Recorder& recorder, const Limits& limits, spdlog::logger& logger)
      : recorder_(recorder), limits_(limits), logger_(logger) {}

  void admit(PendingConnection pending);
  /// Sends the chunks that the capture writer's thread has finished.
  void pump(TimePoint now);
  /// Call it after the last tick. It sends the rest of the capture first.
  void disconnect_all(const Disconnected& why, TimePoint now);

 private:
  struct Inspector {
    std::string name;
    std::unique_ptr<MessageStream> stream;
    std::shared_ptr<ChunkFeed> feed;
    std::size_t largest_frame = 0;
  };

  void serve(Inspector& inspector, TimePoint now) const;

  Recorder& recorder_;
  const Limits& limits_;
  spdlog::logger& logger_;
  std::list<Inspector> inspectors_;
};

}  // namespace mayfly::detail
