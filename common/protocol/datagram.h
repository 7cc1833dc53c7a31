#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/datagram_queue.h"
#include "replica.h"

// A datagram of the latest-wins lane; docs/wire.md gives its layout.
//
// Datagrams hold whole rows. Deltas would be a few bytes shorter, but need an acknowledged baseline, and so a history
// per row and client. Whole rows can safely be lost, duplicated and reordered.
namespace mayfly::detail {

struct DatagramRow {
  /// The row's place in the client's table.
  std::uint32_t place = 0;
  /// The client ignores the row unless it has applied this tick from the stream.
  std::uint64_t fence = 0;
  RowView values;
};

/// The row's approximate encoded size, or nothing if it might not fit in a datagram.
std::optional<std::size_t> size_in_datagram(RowView row);

class DatagramEncoder {
 public:
  using Send = std::function<void(std::string_view datagram)>;

  DatagramEncoder(std::uint64_t tick, Send send) : tick_(tick), send_(std::move(send)) {}

  /// `rows` must be sorted by place. Returns their encoded size.
  std::size_t add(std::uint32_t component, std::span<const DatagramRow> rows);
  void finish() { send(size_); }

 private:
  void send(std::size_t size);

  std::uint64_t tick_;
  Send send_;
  std::size_t size_ = 0;
  /// Oversized, because a row is written before checking whether it fits.
  std::array<std::uint8_t, 2 * max_datagram_bytes> bytes_{};
};

/// Returns 0 for a malformed datagram.
std::uint64_t tick_of_datagram(std::string_view datagram);

/// One decoded row of a datagram. The views are valid only during the callback.
struct ReceivedRow {
  RowRef row;
  /// As in DatagramRow.
  std::uint64_t fence = 0;
  std::span<const std::int64_t> columns;
  std::span<const std::string_view> blobs;
};

class DatagramDecoder {
 public:
  using OnRow = std::function<void(const ReceivedRow&)>;

  /// Calls `on_row` for each row. Returns false if the datagram is malformed, possibly after some calls.
  [[nodiscard]] bool decode(std::string_view datagram, const SchemaModel& model, const OnRow& on_row);

 private:
  // Kept between datagrams, so that decoding one allocates nothing.
  std::vector<std::int64_t> columns_;
  std::vector<std::string_view> blobs_;
};

}  // namespace mayfly::detail
