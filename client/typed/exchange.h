#pragma once

#include <spdlog/fwd.h>

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "client_recorder.h"
#include "log/log_rate_limiter.h"
#include "presence.h"
#include "protocol/message_stream.h"

namespace mayfly::detail {

/// Carries ticks from a stream to the mirror, and frames back. It closes the stream if the server is at fault.
class Exchange {
 public:
  Exchange(Presence& presence, Replicator& replicator, ClientRecorder& recorder, const ClientOptions& options,
           spdlog::logger& logger)
      : presence_(presence), replicator_(replicator), recorder_(recorder), options_(options), logger_(logger) {}

  /// `join` makes the mirror, when the first tick is there.
  void receive_ticks(MessageStream& stream, const std::function<void()>& join, TimePoint now);
  /// `is_worker` is asked only when a pulse is due.
  void send_frame(MessageStream& stream, const std::function<bool()>& is_worker, TimePoint now);

 private:
  [[nodiscard]] Mirror* mirror() const { return presence_.mirror(); }
  void gather_datagrams(MessageStream& stream);
  void log_refusals(TimePoint now);
  /// Empty if game code has done nothing.
  std::string_view take_frame(const SessionClocks& clocks, TimePoint now);

  Presence& presence_;
  Replicator& replicator_;
  ClientRecorder& recorder_;
  const ClientOptions& options_;
  spdlog::logger& logger_;
  LogRateLimiter log_limiter_;
  /// This frame's, each after its tick.
  std::vector<std::pair<std::uint64_t, std::string_view>> datagrams_;
  TimePoint next_pulse_{};
};

}  // namespace mayfly::detail
