#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <span>
#include <utility>
#include "change_set_builder.h"
#include "datagram.h"
#include "held_rows.h"
#include "mayfly/wire.pb.h"
#include "replica.h"

namespace mayfly::detail {

/// A client's end of the latest-wins lane. A row's values can arrive in datagrams or on the stream, in any order, so
/// this tracks the tick of each row's value and accepts only newer ones.
class LatestLane {
 public:
  LatestLane(ChangeSetBuilder& builder, const HeldRows& held_rows);

  /// Removes values from a stream tick if a datagram has brought newer ones. Returns true if any were removed.
  bool remove_overtaken(wire::Tick& tick);
  /// Call it once a tick of the stream has been decoded, while its ChangeSet is open.
  void note(const wire::Tick& tick);

  /// Applies the rows that are newer than the replica's and whose fence is at or before `stream_tick`. Returns false if
  /// the datagram is malformed.
  [[nodiscard]] bool decode(std::string_view datagram, std::uint64_t stream_tick);
  /// The rows that the last decode() applied.
  [[nodiscard]] std::span<const RowRef> taken_rows() const { return taken_; }

  /// Whether a datagram since the last call had a row that could not be completed, because this end's value was too
  /// old.
  [[nodiscard]] bool take_need_for_whole_rows() { return std::exchange(needs_whole_rows_, false); }

 private:
  void take(const DatagramDecoder::Row& received);
  void note_blocks(std::uint64_t tick);
  void flush();
  [[nodiscard]] const ComponentType* lane_type_of(const wire::ComponentChanges& changes) const;
  [[nodiscard]] std::uint64_t tick_of(RowRef row) const;
  bool remove_overtaken(const ComponentType& type, std::uint64_t tick, wire::Rows& rows);

  ChangeSetBuilder& builder_;
  Replica& replica_;
  const HeldRows& held_rows_;
  /// The tick of each row's value, by table and place. Empty if the schema has no latest-wins component.
  std::vector<std::vector<std::uint64_t>> ticks_;
  std::uint64_t newest_datagram_ = 0;
  bool needs_whole_rows_ = false;
  DatagramDecoder decoder_;
  RowOverwriter overwriter_;
  std::vector<RowRef> taken_;
};

}  // namespace mayfly::detail
