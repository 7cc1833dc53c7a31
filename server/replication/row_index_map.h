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

  /// Whether a change to this row is sent at once. `defer` is true in a tick that defers non-urgent changes.
  [[nodiscard]] bool is_due(bool defer) const { return missed == 0 && (held || (!defer && !capped)); }

  /// The row's index in the server's table.
  std::uint32_t place = vacant;
  /// How many of the row's updates the client has missed, saturating at 2.
  std::uint8_t missed = 0;
  bool missed_blobs = false;
  /// The client has authority over the row, so its updates are never deferred.
  bool held = false;
  bool capped = false;
};

/// Maps the server's row indices in one table to one client's row indices.
///
/// Each client has its own dense indices, which keeps the gaps in its blocks short and reveals nothing about hidden
/// rows. The exception is a client that may end up seeing everything: it uses the server's indices
/// (`uses_server_places`), so that it can then share one encoded buffer with other such clients.
class RowIndexMap {
 public:
  static constexpr std::uint32_t none = ~0U;

  struct Cap {
    Duration period{};
    TimePoint due{};
  };

  explicit RowIndexMap(bool uses_server_places) : uses_server_places_(uses_server_places) {}

  /// By the client's row index.
  [[nodiscard]] std::span<SentRow> sent_rows() { return sent_rows_; }
  [[nodiscard]] std::span<const SentRow> sent_rows() const { return sent_rows_; }
  [[nodiscard]] Cap& cap(std::uint32_t client_place);
  /// The client's index for the server's row index `place`, or `none`.
  [[nodiscard]] std::uint32_t find(std::uint32_t place) const;
  [[nodiscard]] bool uses_server_places() const { return uses_server_places_; }

  std::uint32_t take(std::uint32_t place);
  /// The index is not reused until after end_tick(), since a client applies a tick's entity removals last.
  void release(std::uint32_t client_place);
  void end_tick();
  void use_client_places();

 private:
  bool uses_server_places_;
  std::vector<SentRow> sent_rows_;
  /// Separate from `sent_rows_`, which is scanned in every tick, since most rows have no rate cap.
  std::vector<Cap> caps_;
  FlatMap<std::uint32_t, std::uint32_t> client_places_;
  /// Lowest first, so that `sent_rows_` can shrink after many rows have left the view.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_places_;
  std::vector<std::uint32_t> released_;
};

}  // namespace mayfly::detail
