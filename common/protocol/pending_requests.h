#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "mayfly/core/command_status.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

/// `entity` and `component` are 0 for a command to the server.
struct CommandTarget {
  std::uint64_t entity = 0;
  std::uint32_t component = 0;
  std::uint32_t command = 0;
};

/// How one request ended.
struct CommandResult {
  std::uint64_t id = 0;
  CommandTarget target;
  CommandStatus status{};
  /// The encoded response after a Success, and otherwise the reason for the failure.
  std::string_view payload;
};

/// One peer's requests that are awaiting a response. The caller enforces the deadlines, so each request gets exactly
/// one response whatever happens to the server.
class PendingRequests {
 public:
  struct Request {
    CommandTarget target;
    TimePoint deadline = TimePoint::max();
  };

  /// By id.
  [[nodiscard]] const std::map<std::uint64_t, Request>& all() const { return requests_; }
  /// Null unless the request is pending.
  [[nodiscard]] const Request* find(std::uint64_t id) const;

  /// The request never expires until it is given a deadline.
  void add(std::uint64_t id, CommandTarget target);
  void set_deadline(std::uint64_t id, TimePoint deadline);

  /// Ends a request. Returns nothing if it has already ended, so a late or duplicate response is dropped.
  std::optional<CommandResult> finish(std::uint64_t id, CommandStatus status, std::string_view payload);
  /// Ends the request with the earliest deadline as a Timeout, if that deadline has come.
  std::optional<CommandResult> finish_expired(TimePoint now);

 private:
  std::map<std::uint64_t, Request> requests_;
  std::set<std::pair<TimePoint, std::uint64_t>> deadlines_;
};

}  // namespace mayfly::detail
