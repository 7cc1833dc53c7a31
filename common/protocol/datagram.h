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
// Each holds whole rows. A delta would be a few bytes shorter, but needs a baseline that both ends are sure of, and so
// acknowledgements and a history for each row of each client. Whole rows can be lost, repeated and reordered freely.
namespace mayfly::detail {

struct DatagramRow {
  /// The client's own.
  std::uint32_t place = 0;
  /// The client must have had this tick of the stream before it takes the row.
  std::uint64_t fence = 0;
  RowView values;
};

/// About what the row takes; none if it may not fit in a datagram.
std::optional<std::size_t> size_in_datagram(RowView row);

class DatagramEncoder {
 public:
  using Send = std::function<void(std::string_view datagram)>;

  DatagramEncoder(std::uint64_t tick, Send send) : tick_(tick), send_(std::move(send)) {}

  /// `rows` ascend by place. It returns how many bytes they took.
  std::size_t add(std::uint32_t component, std::span<const DatagramRow> rows);
  void finish() { send(size_); }

 private:
  void send(std::size_t size);

  std::uint64_t tick_;
  Send send_;
  std::size_t size_ = 0;
  /// With room for the row that turns out not to fit.
  std::array<std::uint8_t, 2 * max_datagram_bytes> bytes_{};
};

/// 0 if it is malformed.
std::uint64_t tick_of_datagram(std::string_view datagram);

/// One row of a datagram, as it is read. The views are valid only during the call that is given them.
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

  /// Calls `on_row` for each row. False means that the datagram is malformed, perhaps after some of its rows.
  [[nodiscard]] bool decode(std::string_view datagram, const SchemaModel& model, const OnRow& on_row);

 private:
  // Kept between datagrams, so that decoding one allocates nothing.
  std::vector<std::int64_t> columns_;
  std::vector<std::string_view> blobs_;
};

}  // namespace mayfly::detail
