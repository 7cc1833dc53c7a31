#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/flat_map.h"
#include "past_values.h"

namespace mayfly::detail {

/// What one client of a server's capture has been sent, as differences from the server's world.
class RecordedView {
 public:
  struct RowState {
    /// Null unless the row has changed since the client was last sent it.
    std::shared_ptr<const PastValue> outdated;
    /// What the client has been told in place of the row's own interval.
    std::optional<RowInterval> interval;
    /// The row was last sent in a datagram, which may have been lost.
    bool is_unconfirmed = false;
  };
  using RowStates = tsl::robin_map<RowKey, RowState, RowKeyHash>;

  [[nodiscard]] bool sees_all() const { return sees_all_; }
  [[nodiscard]] bool sees(std::uint64_t entity) const { return sees_all_ || components_.contains(entity); }
  [[nodiscard]] bool has(std::uint64_t entity, std::uint32_t component) const;
  [[nodiscard]] const RowState& state_of(RowKey row) const;
  /// Any other row has the default state.
  [[nodiscard]] const RowStates& states() const { return states_; }

  /// Call it before the tick is applied to `world`.
  void set_sees_all(bool sees_all, Replica& world);
  /// Returns false if `news` is malformed.
  [[nodiscard]] bool follow(const capture::ClientTick& news, const PastValues& values);
  /// Lists the view as if it had all just entered.
  void save(capture::ClientTick& view, PastValues& values) const;

 private:
  [[nodiscard]] bool follow_contents(const capture::ClientTick& news);
  [[nodiscard]] bool follow_row_states(const capture::ClientTick& news, const PastValues& values);

  bool sees_all_ = false;
  /// The component ids that the client has of each entity, unless `sees_all_`. A u32string holds the usual few ids
  /// without allocating.
  FlatMap<std::uint64_t, std::u32string> components_;
  RowStates states_;
};

}  // namespace mayfly::detail
