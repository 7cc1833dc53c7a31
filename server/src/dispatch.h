#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "event_log.h"
#include "mayfly/server.h"
#include "server_recorder.h"
#include "session.h"
#include "transport/crew.h"
#include "view/survey.h"

namespace mayfly::detail {

/// Ends a tick by sending each client its part of it.
///
/// Several threads may do that at once. Meanwhile the survey, the replica and the events are only read, and all else
/// belongs to one client or one lane, or is behind a mutex.
class Dispatch {
 public:
  Dispatch(Survey& survey, const Roster& roster, EventLog& events, ServerRecorder& recorder,
           const ServerOptions& options);

  void send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now);

 private:
  /// One thread's scratch.
  struct Lane {
    explicit Lane(const TickChanges& changes) : encoder(changes) {}

    TickEncoder encoder;
    std::string state;
    EventLog::Selection events;
    // These are kept only for a capture.
    TickEncoder::ViewChanges view_changes;
    std::vector<TickEncoder::TableSize> sizes;
  };

  void prepare(std::span<const std::unique_ptr<Session>> clients);
  void tell_writers_of_touches();
  void line_up(std::span<const std::unique_ptr<Session>> clients);
  void send_to_all();
  void send_to(Session& client, Lane& lane);
  /// All that happened in the tick, which is encoded when first asked for.
  const std::string& shared_state(Lane& lane);

  Survey& survey_;
  const Roster& roster_;
  EventLog& events_;
  ServerRecorder& recorder_;
  const ServerOptions& options_;
  std::deque<Lane> lanes_;
  Crew crew_;
  /// The clients, each after its place in the order.
  std::vector<std::pair<std::uint64_t, Session*>> line_;
  std::string number_;

  std::mutex shared_mutex_;
  std::string shared_state_;
  std::vector<TickEncoder::TableSize> shared_sizes_;
  bool has_shared_state_ = false;
};

}  // namespace mayfly::detail
