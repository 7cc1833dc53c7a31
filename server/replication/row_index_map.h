#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

/// A row that a client has been sent.
struct SentRow {
  static constexpr std::uint32_t vacant = ~0U;

  /// Whether a change is sent at once, in a tick in which those that can wait are deferred or not.
  [[nodiscard]] bool is_due(bool defer) const { return missed == 0 && (held || (!defer && !capped)); }

  /// In the server's table.
  std::uint32_t place = vacant;
  /// How many blocks the client has missed for it, counted up to 2.
  std::uint8_t missed = 0;
  bool missed_blobs = false;
  /// The client writes it, so it is never put off.
  bool held = false;
  bool capped = false;
};

/// The places that one table's rows have at one client.
///
/// They are the client's own and dense, which keeps the gaps in its blocks short and tells it nothing of what it cannot
/// see. But a client that may come to see everything keeps the server's places, so that it can then share one buffer
/// with the others.
class RowIndexMap {
 public:
  static constexpr std::uint32_t none = ~0U;

  struct Cap {
    Duration period{};
    TimePoint due{};
  };

  explicit RowIndexMap(bool mirrors_server) : mirrors_server_(mirrors_server) {}

  /// By the client's place.
  [[nodiscard]] std::span<SentRow> sent_rows() { return sent_rows_; }
  [[nodiscard]] std::span<const SentRow> sent_rows() const { return sent_rows_; }
  [[nodiscard]] Cap& cap(std::uint32_t own_place);
  /// The client's place for one of the server's.
  [[nodiscard]] std::uint32_t find(std::uint32_t place) const;
  [[nodiscard]] bool mirrors_server() const { return mirrors_server_; }

  std::uint32_t take(std::uint32_t place);
  /// The place is free again after end_tick(), since a client removes entities last.
  void release(std::uint32_t own_place);
  void end_tick();
  void stop_mirroring();

 private:
  bool mirrors_server_;
  std::vector<SentRow> sent_rows_;
  /// Beside the seats, which every tick scans and most of which have no cap.
  std::vector<Cap> caps_;
  FlatMap<std::uint32_t, std::uint32_t> own_places_;
  /// Lowest first, so that the seats shrink after a crowd has left.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_places_;
  std::vector<std::uint32_t> released_;
};

}  // namespace mayfly::detail
