#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "access/authority_table.h"
#include "host/request_dispatcher.h"
#include "mayfly/limits.h"
#include "protocol/journal.h"
#include "refused_values.h"
#include "routing/event_log.h"
#include "routing/router.h"
#include "validators.h"

namespace mayfly::detail {

/// Applies the permitted parts of a client's frame. The whole frame is checked first, so that each group is atomic.
class ClientFrameApplier {
 public:
  ClientFrameApplier(Journal& journal, AuthorityTable& authorities, Router& router, RequestDispatcher& dispatcher,
                     EventLog& events, Validators& validators, const AccessControl& access_control,
                     Hierarchy& hierarchy, const Limits& limits, spdlog::logger& logger)
      : journal_(journal),
        authorities_(authorities),
        router_(router),
        dispatcher_(dispatcher),
        events_(events),
        validators_(validators),
        access_control_(access_control),
        hierarchy_(hierarchy),
        limits_(limits),
        logger_(logger) {}

  using OnRefusal = std::function<void(const wire::Write& write, const std::string& reason)>;

  /// `frame` must be well formed.
  void apply(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now, const OnRefusal& on_refusal);

  /// Applies the net change of each row that clients have written to the server's own world.
  void project_writes(Projection& projection);

  void set_monitor(Monitor* monitor) { monitor_ = monitor; }

 private:
  struct CheckedWrite {
    /// Empty if the client does not have authority over the row.
    std::optional<RowRef> row;
    /// `change` holds values that the component can have.
    bool is_sound = false;
    bool valid = false;
    /// Why the write is refused, if it exceeds a limit or is invalid.
    std::string fault;
    RowChange change;
  };

  void check_frame(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now);
  void check_write(RoomPeer& client, const wire::Write& write, CheckedWrite& checked, TimePoint now);
  void check_requests(const RoomPeer& client, const wire::PeerFrame& frame);
  void apply_requests(RoomPeer& client, const wire::PeerFrame& frame, TimePoint now);
  void apply_writes(RoomPeer& client, const wire::PeerFrame& frame, const OnRefusal& on_refusal);
  void apply_answers(const RoomPeer& client, const wire::PeerFrame& frame);
  [[nodiscard]] std::optional<RowRef> held_row(PeerId peer, const wire::Emission& emission) const;
  [[nodiscard]] std::optional<RowRef> held_row(PeerId peer, std::uint64_t entity, std::uint32_t component,
                                               std::uint64_t epoch) const;
  /// Also charges the cost of splices to the client's rate limit.
  [[nodiscard]] bool decode(RoomPeer& client, const wire::Write& write, RowRef row, RowChange& change) const;
  /// Describes the limit that the write exceeds, or why it is invalid. Also charges its cost to the client's rate
  /// limit.
  [[nodiscard]] std::string find_fault(RoomPeer& client, RowRef row, const RowChange& change) const;
  [[nodiscard]] std::string find_excess(const Blob& blob, const std::string& value) const;
  [[nodiscard]] std::string find_parent_fault(const RoomPeer& client, RowRef row, const RowChange& change);
  void fail_group(std::uint32_t group, CommandStatus status);

  Journal& journal_;
  AuthorityTable& authorities_;
  Router& router_;
  RequestDispatcher& dispatcher_;
  EventLog& events_;
  Validators& validators_;
  const AccessControl& access_control_;
  Hierarchy& hierarchy_;
  const Limits& limits_;
  spdlog::logger& logger_;

  LogRateLimiter log_limiter_;
  Monitor* monitor_ = nullptr;

  /// Never shrinks, so that its small buffers are reused.
  std::vector<CheckedWrite> writes_;
  /// Each failed group, with the status that replaces the group's responses.
  std::map<std::uint32_t, CommandStatus> failed_groups_;
  /// The requests that have made their groups fail.
  std::map<const wire::Request*, Router::Reply> failed_requests_;
  /// The parents that the frame's earlier writes name, by the child's slot.
  std::map<std::uint32_t, std::uint64_t> new_parents_;
  std::vector<RowRef> written_rows_;
  RefusedValues refused_values_;
};

}  // namespace mayfly::detail
