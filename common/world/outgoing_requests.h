#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"
#include "mayfly/reactive/channel.h"
#include "mayfly/reactive/commands.h"
#include "protocol/pending_requests.h"

namespace mayfly::detail {

/// The typed side of this peer's PendingRequests: it keeps each request's value, and posts its CommandResponse.
class OutgoingRequests {
 public:
  struct Entry {
    CommandChannel* channel;
    std::shared_ptr<void> request;
    CommandTarget target;
    Entity from;
    Outcome outcome;

    std::string response{};
  };

  /// Reports to a capture what the server's messages do not show: new requests, and locally generated failures.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void opened(const Entry& entry) = 0;
    virtual void gave_up(RequestId id, CommandStatus status, std::string_view message) = 0;
  };

  /// Call it before the first request. `requests` must outlive this object.
  void bind(PendingRequests& requests) { requests_ = &requests; }
  void set_observer(Observer* observer) { observer_ = observer; }
  [[nodiscard]] const std::map<RequestId, Entry>& pending() const { return pending_; }

  /// The timeout counts from the next start_clocks().
  RequestId open(CommandChannel& channel, std::shared_ptr<void> request, CommandTarget target,
                 const RequestOptions& options, Duration timeout);
  void start_clocks(TimePoint now);
  /// Does nothing if the request has had its response.
  void resolve(RequestId id, CommandStatus status, std::string_view payload);
  /// Fails a request that was never sent.
  void cancel(RequestId id, CommandStatus status, std::string_view message);
  void resolve_all(CommandStatus status, std::string_view message);
  void expire(TimePoint now);

  /// Looks up each `from` entity only now, since it may have been destroyed since the response arrived.
  void post_responses(const Registry& registry, Entity connection);

  // In a replay only recorded requests are pending, and only recorded responses end them.
  void set_replaying(bool replaying);
  void reopen(RequestId id, CommandChannel& channel, std::shared_ptr<void> request, CommandTarget target, Entity from);
  void forget_pending();

 private:
  void give_up(RequestId id, CommandStatus status, std::string_view message);

  PendingRequests* requests_ = nullptr;
  Observer* observer_ = nullptr;
  bool is_replaying_ = false;
  /// Follows the recorded ids in a replay, so that a system which repeats its requests gets the same ids.
  std::uint64_t last_id_ = 0;
  std::uint64_t highest_id_ = 0;
  std::vector<std::pair<RequestId, Duration>> unstarted_;
  std::map<RequestId, Entry> pending_;

  std::vector<Entry> resolved_;
};

}  // namespace mayfly::detail
