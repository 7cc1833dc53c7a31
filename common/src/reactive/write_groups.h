#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "mayfly/ecs/pool.h"
#include "reactive/channels.h"
#include "reactive/outbox.h"

namespace mayfly::detail {

/// Works out which of a frame's writes, events and answers stand or fall together. A component is sent once a frame,
/// so two groups that write the same one become one group.
class WriteGroups {
 public:
  WriteGroups(WriteLog& log, const Channels& channels) : log_(log), channels_(channels) {}

  /// Runs `changes` as a group, or as part of the one that is open, and undoes them if it throws or returns false.
  void run(Outbox& outbox, const std::function<bool()>& changes);

  [[nodiscard]] bool empty() const { return groups_.empty(); }
  /// 0 for a write that is in no group.
  [[nodiscard]] std::uint32_t group_of(WriteLog::Entry write) const;
  /// Gives the frame's events and answers their final groups, and starts afresh.
  void finish(wire::PeerFrame& frame);

 private:
  struct SavedValue {
    WriteLog::Entry write;
    std::shared_ptr<void> before;
  };

  struct Savepoint {
    std::size_t saved;
    int emissions;
    int answers;
  };

  [[nodiscard]] const ComponentChannel& channel_of(WriteLog::Entry write) const {
    return *channels_.component(write.pool->tag());
  }
  void undo(Outbox& outbox, Savepoint start);
  void close(Outbox& outbox);
  void join(WriteLog::Entry write, std::uint32_t group);
  [[nodiscard]] std::uint32_t root_of(std::uint32_t group) const;

  WriteLog& log_;
  const Channels& channels_;
  std::vector<SavedValue> saved_;
  /// For each group, the earlier group that it was merged into, or itself.
  mutable std::vector<std::uint32_t> parents_{0};
  std::map<std::pair<const Pool*, Entity>, std::uint32_t> groups_;
};

}  // namespace mayfly::detail
