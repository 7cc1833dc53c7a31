#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "channels.h"
#include "mayfly/ecs/pool.h"
#include "outbox.h"
#include "outgoing_requests.h"
#include "watched_values.h"

namespace mayfly::detail {

/// Implements World::atomically(). It keeps an undo log while a group is open, and works out which of a frame's writes,
/// events, requests and answers succeed or fail together. A component is sent once per frame, so two groups that write
/// the same component are merged.
class WriteGroups {
 public:
  using Action = std::function<void()>;

  WriteGroups(WriteLog& log, const Channels& channels, OutgoingRequests& outgoing_requests)
      : log_(log), channels_(channels), outgoing_requests_(outgoing_requests) {}

  /// Starts a group, or a part of the one that is open.
  void begin(Outbox& outbox);
  [[nodiscard]] std::size_t depth() const { return savepoints_.size(); }
  [[nodiscard]] bool is_open() const { return depth() != 0; }

  // These need an open group.
  /// Ends the latest begin(), and undoes what followed it unless that `stands`.
  void end(Outbox& outbox, bool stands);
  /// The index in the frame of the first answer since the latest begin().
  [[nodiscard]] int first_answer() const { return savepoints_.back().answers; }
  void on_undo(Action action) { undo_log_.push_back({{}, nullptr, std::move(action)}); }
  /// `action` runs when the outermost group commits.
  void on_commit(Action action) { commits_.push_back(std::move(action)); }
  void note_named(Entity entity) { used_.push_back(entity); }
  /// Call it before a value is removed, so that earlier writes to it are undone in the right order.
  void note_changes_to(const void* address) { watched_.update(address, log_change_); }
  /// The values that the group has changed, added or asked to write so far, and that still exist.
  [[nodiscard]] std::vector<WriteLog::Entry> writes();

  [[nodiscard]] bool empty() const { return groups_.empty(); }
  /// 0 for a write that is in no group.
  [[nodiscard]] std::uint32_t group_of(WriteLog::Entry write) const;
  /// Gives the frame's events, requests and answers their merged group numbers, and resets for the next frame.
  void finish(wire::PeerFrame& frame);
  /// Call it before values move, or the log is cleared.
  void forget_references();

 private:
  /// Either a value to restore or an action to run.
  struct UndoStep {
    WatchedValues::Value value;
    std::shared_ptr<void> before;
    Action action;
  };

  struct Savepoint {
    std::size_t undo_steps;
    std::size_t commits;
    int emissions;
    int requests;
    int answers;
  };

  void open(Outbox& outbox);
  void watch(WriteLog::Entry write);
  void undo(Outbox& outbox, Savepoint start);
  void close(Outbox& outbox);
  void stop_watching_old_entities();
  void join(WriteLog::Entry write, std::uint32_t group);
  [[nodiscard]] std::uint32_t root_of(std::uint32_t group) const;

  WriteLog& log_;
  const Channels& channels_;
  OutgoingRequests& outgoing_requests_;

  std::vector<Savepoint> savepoints_;
  WatchedValues watched_;
  /// How many of the write log's entries have been added to `watched_`.
  std::size_t watched_entries_ = 0;
  /// How many values were watched when the open group began.
  std::size_t earlier_count_ = 0;
  /// The entities that groups have named or written, the latest last.
  std::vector<Entity> used_;
  std::vector<UndoStep> undo_log_;
  std::vector<Action> commits_;
  const WatchedValues::OnChange log_change_ = [this](const WatchedValues::Value& value, const void* before) {
    undo_log_.push_back({value, value.channel->copy(before), nullptr});
  };

  /// For each group, the earlier group that it was merged into, or itself.
  mutable std::vector<std::uint32_t> parents_{0};
  std::map<std::pair<const Pool*, Entity>, std::uint32_t> groups_;
};

}  // namespace mayfly::detail
