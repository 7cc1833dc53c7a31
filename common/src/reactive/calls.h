#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"
#include "mayfly/reactive/channel.h"
#include "mayfly/reactive/commands.h"

namespace mayfly::detail {

/// The requests that this peer has made. The caller keeps its own time, so each gets exactly one response whatever
/// becomes of the server.
class Calls {
 public:
  RequestId open(CommandChannel& channel, std::shared_ptr<void> request, const RequestOptions& options,
                 TimePoint deadline);

  /// Does nothing if the request has had its response.
  void resolve(RequestId id, CommandStatus status, std::string_view payload);
  void resolve_all(CommandStatus status, std::string_view message);
  void expire(TimePoint now);

  /// The sender is looked up only now, since it may have gone since the response came.
  void post_responses(const Registry& registry, Entity connection);

 private:
  struct Call {
    CommandChannel* channel;
    std::shared_ptr<void> request;
    Entity from;
    TimePoint deadline;
    Outcome outcome;
    std::string response;
  };

  std::uint64_t last_id_ = 0;
  std::map<RequestId, Call> pending_;
  std::set<std::pair<TimePoint, RequestId>> deadlines_;
  std::vector<Call> resolved_;
};

}  // namespace mayfly::detail
