#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "mayfly/core/time.h"
#include "place_allocator.h"
#include "public_rows.h"

namespace mayfly::detail {

/// A row that a client has been sent. Every tick scans these, so each is one word.
struct SentRow {
  /// Whether a change to this row is sent at once. `defer` is true in a tick that defers non-urgent changes.
  [[nodiscard]] bool is_due(bool defer) const { return missed == 0 && (held || (!defer && !capped)); }

  /// The row's index in the server's table.
  std::uint32_t place : 24 = 0;
  std::uint32_t is_vacant : 1 = 1;
  /// How many of the row's updates the client has missed, saturating at 2.
  std::uint32_t missed : 2 = 0;
  std::uint32_t missed_blobs : 1 = 0;
  /// The client has authority over the row, so its updates are never deferred.
  std::uint32_t held : 1 = 0;
  std::uint32_t capped : 1 = 0;
  std::uint32_t unused : 2 = 0;
};

/// True for most rows: the client has the row as of the last tick, and nothing else applies.
inline bool is_plain(SentRow row) {
  const SentRow only_place{.place = 0xFFFFFF, .is_vacant = 0};
  return (std::bit_cast<std::uint32_t>(row) & ~std::bit_cast<std::uint32_t>(only_place)) == 0;
}

/// When a client was sent a row, and what it was told. An update that is not merged stands for every later tick too.
struct SentUpdate {
  std::uint64_t tick;
  RowInterval interval;
  float longest_step;
};

/// Maps the server's row indices in one table to one client's row indices.
///
/// A client has its own dense indices, which keeps the gaps in its blocks short and reveals nothing about hidden rows.
/// The exception is a client that may end up with exactly the table's public rows: it uses the PublicTable's places, so
/// that it can share their block.
class RowIndexMap {
 public:
  static constexpr std::uint32_t none = ~0U;

  /// What is kept about a row whose updates can be deferred.
  struct Deferral {
    // The rate cap.
    Duration period{};
    TimePoint due{};
    /// The tick as of which the client has the row, if it lacks a later change; otherwise 0.
    std::uint64_t outdated_at = 0;
    /// Who made the changes that the client may lack.
    Authors authors = 0;

    /// What the client has been told.
    RowInterval interval{};
    /// About how many ticks the row waits for the budget.
    std::uint8_t budget_ticks = 1;
    // Of the changes that the client lacks.
    float total_distance = 0;
    float longest_step = 0;
    /// Kept only if TickContext::keeps_sent_ticks.
    std::vector<SentUpdate> sent{};
  };

  /// `shared` is null for a client with indices of its own.
  RowIndexMap(std::uint32_t table, const PublicTable* shared) : table_(table), shared_(shared) {}

  [[nodiscard]] std::uint32_t table() const { return table_; }
  [[nodiscard]] const PublicTable* shared() const { return shared_; }
  [[nodiscard]] std::uint32_t row_count() const { return row_count_; }

  // These three go by the client's row index.
  [[nodiscard]] std::span<SentRow> sent_rows() { return sent_rows_; }
  [[nodiscard]] std::span<const SentRow> sent_rows() const { return sent_rows_; }
  /// It may be shorter than sent_rows().
  [[nodiscard]] std::span<const Deferral> deferrals() const { return deferrals_; }
  [[nodiscard]] Deferral& deferral(std::uint32_t client_place);

  /// The client's index for the server's row index `place`, or `none`.
  [[nodiscard]] std::uint32_t find(std::uint32_t place) const {
    if (shared_ == nullptr) {
      const auto found = client_places_.find(place);
      return found == client_places_.end() ? none : found->second;
    }
    const std::uint32_t shared = shared_->find(place);
    return shared < sent_rows_.size() && !sent_rows_[shared].is_vacant ? shared : none;
  }

  /// With shared(), the row must be one that it finds.
  std::uint32_t take(std::uint32_t place);
  /// The index is not reused until after end_tick(), since a client applies a tick's entity removals last.
  void release(std::uint32_t client_place);
  void end_tick();
  /// The rows keep their indices.
  void use_client_places();

 private:
  std::uint32_t table_;
  std::uint32_t row_count_ = 0;
  const PublicTable* shared_;
  BulkVector<SentRow> sent_rows_;
  std::vector<std::uint32_t> released_;
  FlatMap<std::uint32_t, std::uint32_t> client_places_;
  PlaceAllocator places_;
  std::vector<Deferral> deferrals_;
};

}  // namespace mayfly::detail
