#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "mayfly/core/time.h"
#include "mayfly/schema/row.h"

namespace mayfly::detail {

struct ComponentType;
struct MessageType;

/// The arithmetic of blend.h on one component's rows. The rows are *exact*: each float's column holds its bits, not a
/// number of steps.
class RowBlender {
 public:
  explicit RowBlender(const ComponentType& type);

  /// Moves `value` by `amount` times the change from `from` to `to`.
  void shift(Row& value, RowView from, RowView to, double amount = 1) const;
  /// Interpolates from `from` at 0 to `to` at 1, and extrapolates beyond. Leaves that are not floats switch at 1.
  void blend(RowView from, RowView to, double fraction, Row& result) const;
  /// The Euclidean distance over all floats except rotations.
  [[nodiscard]] double distance(RowView from, RowView to) const;
  /// Whether there is anything to blend between the two.
  [[nodiscard]] bool has_motion(RowView from, RowView to) const;

 private:
  enum class Kind : std::uint8_t { Float, Double, Angle, Quat };
  struct Member {
    Kind kind;
    /// The first of four columns, for a Quat.
    std::uint32_t column;
  };

  void add_members(const MessageType& message, std::uint32_t& column);

  std::vector<Member> members_;
};

/// Turns a row of a replica, in which floats may be quantised, into an exact one.
void dequantise(const ComponentType& type, RowView row, Row& exact);

/// Teleports, for rows.
struct RowTeleports {
  double farther_than = std::numeric_limits<double>::infinity();
  std::function<bool(RowView from, RowView to)> when{};

  [[nodiscard]] bool includes(const RowBlender& blender, RowView from, RowView to) const;
};

/// Hides jumps in a value by keeping each as an offset that decays to zero.
class ErrorSmoother {
 public:
  void absorb(const RowBlender& blender, RowView before_jump, RowView after_jump);
  void clear() { weight_ = 0; }
  void fade(Seconds dt, Seconds time_constant);
  /// The part of the offset that is left, from 1 to 0.
  [[nodiscard]] double weight() const { return weight_; }
  void reduce(double part) { weight_ = (std::max)(weight_ - part, 0.0); }
  /// Adds what is left of the offset.
  void apply(const RowBlender& blender, Row& value) const {
    if (weight_ != 0) blender.shift(value, actual_.view(), shown_.view(), weight_);
  }

 private:
  Row shown_;
  Row actual_;
  double weight_ = 0;
};

}  // namespace mayfly::detail
