#pragma once

#include <cstddef>
#include <optional>

#include "access/access_control.h"
#include "access/key_index.h"
#include "interest/interests.h"
#include "interest/lazy_index.h"
#include "interest/locator.h"
#include "mayfly/core/time.h"
#include "protocol/recent_movement.h"
#include "protocol/tick_changes.h"
#include "public_rows.h"
#include "step_lengths.h"

namespace mayfly::detail {

/// State that is computed once per tick, and read by every client's view.
struct TickContext {
  TickContext(Journal& journal, const AccessControl& access_control, const KeyIndex& keys, const Ties& ties,
              double cell_size)
      : journal(journal),
        access_control(access_control),
        keys(keys),
        locator(journal.replica()),
        interests(journal, ties),
        changes(journal),
        public_rows(changes, access_control),
        cell_size(cell_size) {}

  /// Whether a client that is not filtered sees every row.
  [[nodiscard]] bool hides_nothing() const {
    return access_control.empty() && access_control.fog().empty() && interests.empty() && keys.empty();
  }

  [[nodiscard]] const Hierarchy& hierarchy() const { return access_control.hierarchy(); }

  Journal& journal;
  const AccessControl& access_control;
  const KeyIndex& keys;
  Locator locator;
  Interests interests;
  TickChanges changes;
  StepLengths step_lengths{changes};
  PublicRows public_rows;
  double cell_size;
  LazyIndex index;
  /// Created when the first client has a link that carries datagrams.
  std::optional<RecentMovement> movement;
  /// Rounded up.
  std::uint32_t ticks_per_second = 1;
  Seconds tick_duration{1};
  /// Lag compensation needs to know when each client was sent the rows whose updates are merged.
  bool keeps_sent_ticks = false;

  std::uint64_t tick = 0;
  TimePoint now;
  /// How many entities each client that is catching up may be sent in this tick.
  std::size_t pace = 0;
};

}  // namespace mayfly::detail
