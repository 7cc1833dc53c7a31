#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "event_log.h"
#include "mayfly/server.h"
#include "server_recorder.h"
#include "session.h"
#include "view/survey.h"

namespace mayfly::detail {

/// Ends a tick by sending each client its part of it.
class Dispatch {
 public:
  Dispatch(Survey& survey, const Roster& roster, EventLog& events, ServerRecorder& recorder,
           const ServerOptions& options)
      : survey_(survey),
        roster_(roster),
        events_(events),
        recorder_(recorder),
        options_(options),
        encoder_(survey.changes) {}

  void send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now);

 private:
  void prepare(std::span<const std::unique_ptr<Session>> clients);
  void tell_writers_of_touches();
  void send_to(Session& client);
  /// All that happened in the tick, which is encoded when first asked for.
  const std::string& shared_state();

  Survey& survey_;
  const Roster& roster_;
  EventLog& events_;
  ServerRecorder& recorder_;
  const ServerOptions& options_;
  TickEncoder encoder_;
  std::string number_;
  std::string shared_state_;
  bool has_shared_state_ = false;
  std::string own_state_;

  // These are kept only for a capture.
  TickEncoder::ViewChanges view_changes_;
  std::vector<TickEncoder::TableSize> shared_sizes_;
  std::vector<TickEncoder::TableSize> own_sizes_;
};

}  // namespace mayfly::detail
