#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "event_log.h"
#include "mayfly/server.h"
#include "session.h"
#include "view/survey.h"

namespace mayfly::detail {

/// Ends a tick by sending each client its part of it.
class Dispatch {
 public:
  Dispatch(Survey& survey, const Roster& roster, EventLog& events, const ServerOptions& options)
      : survey_(survey), roster_(roster), events_(events), options_(options), encoder_(survey.changes) {}

  void send(std::span<const std::unique_ptr<Session>> clients, std::uint64_t tick, TimePoint now);

 private:
  void prepare(std::span<const std::unique_ptr<Session>> clients);
  void tell_writers_of_touches();
  void send_to(Session& client);

  Survey& survey_;
  const Roster& roster_;
  EventLog& events_;
  const ServerOptions& options_;
  TickEncoder encoder_;
  std::string number_;
  std::string shared_state_;
  bool has_shared_state_ = false;
  std::string own_state_;
};

}  // namespace mayfly::detail
