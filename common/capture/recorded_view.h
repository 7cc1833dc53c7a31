#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "base/flat_map.h"
#include "past_values.h"

namespace mayfly::detail {

/// What one client of a server's capture has been sent, as differences from the server's world.
class RecordedView {
 public:
  /// An entity, and a component id.
  using Key = std::pair<std::uint64_t, std::uint32_t>;

  [[nodiscard]] bool sees_all() const { return sees_all_; }
  [[nodiscard]] bool sees(std::uint64_t entity) const { return sees_all_ || components_.contains(entity); }
  [[nodiscard]] bool has(std::uint64_t entity, std::uint32_t component) const;
  /// The rows that have changed since the client was last sent them.
  [[nodiscard]] const std::map<Key, std::shared_ptr<const PastValue>>& outdated() const { return outdated_; }
  /// The rows that were last sent in a datagram, which may have been lost.
  [[nodiscard]] const std::set<Key>& unconfirmed() const { return unconfirmed_; }
  /// What the client has been told in place of a row's own interval.
  [[nodiscard]] const std::map<Key, RowInterval>& intervals() const { return intervals_; }

  /// Call it before the tick is applied to `world`.
  void set_sees_all(bool sees_all, Replica& world);
  /// Returns false if `news` is malformed.
  [[nodiscard]] bool follow(const capture::ClientTick& news, const PastValues& values);
  /// Lists the view as if it had all just entered.
  void save(capture::ClientTick& view, PastValues& values) const;

 private:
  [[nodiscard]] bool follow_contents(const capture::ClientTick& news);
  [[nodiscard]] bool follow_row_states(const capture::ClientTick& news, const PastValues& values);
  void forget(Key first, Key last);

  bool sees_all_ = false;
  /// The component ids that the client has of each entity, unless `sees_all_`. A u32string holds the usual few ids
  /// without allocating.
  FlatMap<std::uint64_t, std::u32string> components_;
  std::map<Key, std::shared_ptr<const PastValue>> outdated_;
  std::set<Key> unconfirmed_;
  std::map<Key, RowInterval> intervals_;
};

}  // namespace mayfly::detail
