#pragma once

#include <array>
#include <cstddef>

#include "mayfly/inputs/input_options.h"

namespace mayfly::detail {

/// Decides how many of one entity's inputs to apply in each tick. Over time it allows one step per elapsed tick.
class InputPacer {
 public:
  /// The first three count inputs, from the oldest.
  struct Plan {
    std::size_t dropped = 0;
    /// Each of these replaces an earlier idle step.
    std::size_t late = 0;
    std::size_t applied = 0;
    /// Steps to run with an empty input, once none has arrived for max_catch_up.
    std::size_t idle = 0;
    /// Further earlier idle steps to undo, whose inputs will be applied on time.
    std::size_t revoked = 0;
  };

  /// Throws UsageError.
  static void check(const InputOptions& options);

  InputPacer(const InputOptions& options, Seconds tick);
  /// `overdue` counts the waiting inputs that were made for ticks which have had idle steps, and `replaceable` the idle
  /// steps that can still be undone.
  Plan next_tick(std::size_t waiting, std::size_t overdue, std::size_t replaceable);
  /// InputOptions::max_catch_up, in ticks.
  [[nodiscard]] double max_catch_up() const { return max_catch_up_ticks_; }
  /// InputOptions::max_late, in ticks.
  [[nodiscard]] std::size_t max_late() const { return max_late_; }

  // For an entity that moves to another server.
  [[nodiscard]] std::array<double, 7> save() const;
  void restore(const std::array<double, 7>& state);

 private:
  void share_out(std::size_t waiting, std::size_t affordable, std::size_t replaceable, Plan& plan);
  void review_surplus(std::size_t left);

  double credit_per_tick_;
  double max_catch_up_ticks_;
  std::size_t max_buffer_;
  std::size_t max_late_;
  std::size_t review_period_;

  /// Credit is the steps that the entity may take, which limits its speed. Debt is the steps that it is behind, which
  /// limits how long it can stall.
  double credit_ = 0;
  double debt_ = 0;
  bool is_idle_ = true;
  bool had_underrun_ = true;
  std::size_t ticks_since_review_ = 0;
  std::size_t fewest_left_ = 0;
  /// Buffered inputs beyond what the jitter needs, which only add latency.
  std::size_t surplus_ = 0;
};

}  // namespace mayfly::detail
