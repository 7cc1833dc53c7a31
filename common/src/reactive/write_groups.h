#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

  /// Runs `changes` as a group, and undoes them if it throws.
  void run(Outbox& outbox, const std::function<void()>& changes);

  /// 0 for a write that is in no group.
  [[nodiscard]] std::uint32_t group_of(WriteLog::Entry write) const;
  /// Gives the frame's events and answers their final groups, and starts afresh.
  void finish(wire::PeerFrame& frame);

 private:
  void join(WriteLog::Entry write, std::uint32_t group);
  [[nodiscard]] std::uint32_t root_of(std::uint32_t group) const;

  WriteLog& log_;
  const Channels& channels_;
  /// For each group, the earlier group that it was merged into, or itself.
  mutable std::vector<std::uint32_t> parents_{0};
  std::map<std::pair<const Pool*, Entity>, std::uint32_t> groups_;
};

}  // namespace mayfly::detail
