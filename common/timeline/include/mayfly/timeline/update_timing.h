#pragma once

#include <cstdint>

namespace mayfly::detail {

/// What a client knows about the time that one update of a row stands for.
struct UpdateTiming {
  /// The usual number of ticks between the row's updates, as the server has told it.
  std::uint32_t interval = 1;
  /// The update is the sum of the changes of about that many ticks.
  bool is_merged = false;
  /// The longest distance in any one of those ticks. 0 if the movement was even.
  double longest_step = 0;
  /// The update came by datagram, so a short gap before it may be a loss.
  bool may_follow_loss = false;
  /// The value must snap, however little it has changed.
  bool snaps = false;
};

}  // namespace mayfly::detail
