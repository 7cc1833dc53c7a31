#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/datagram_queue.h"
#include "group.h"
#include "recent_movement.h"
#include "replica.h"

// A datagram of the latest-wins lane; docs/wire.md gives its layout.
//
// A delta would need an acknowledged base, and so a history for each row at both ends. A datagram instead holds the low
// bits of each value, and the client takes the high bits from whichever recent value it has. So datagrams can be lost,
// duplicated and reordered, and a change is measured once for all clients.
namespace mayfly::detail {

struct DatagramRow {
  /// In the client's table.
  std::uint32_t place;
  std::uint32_t server_place;
  /// The ticks since the row's fence. The client ignores the row unless it has applied that tick from the stream.
  std::uint32_t fence_age;
};

/// The approximate size of the whole row in a datagram, or nothing if it might not fit in one.
std::optional<std::size_t> size_in_datagram(RowView row);
/// True if size_in_datagram() accepts every row of this type.
bool always_fits_in_datagram(const ComponentType& type);

class DatagramEncoder {
 public:
  using Send = std::function<void(std::string_view datagram)>;

  /// `send` must outlive finish(). The client has almost certainly passed a fence of `old_age` ticks or more, so the
  /// rows of a batch share one such fence.
  void begin(std::uint64_t tick, std::uint32_t old_age, const Send& send);
  /// `rows` must be sorted by place. If `movement` is null they are sent whole, and otherwise they must have changed in
  /// this tick. Returns their encoded size.
  std::size_t add(Table& table, std::span<const DatagramRow> rows, const RecentMovement::Table* movement);
  void finish();

 private:
  void write_batch(Table& table, std::span<const DatagramRow> rows, const RecentMovement::Table* movement);
  void write_fences(std::span<const DatagramRow> rows);
  void write_columns(Table& table, std::span<const DatagramRow> rows, const RecentMovement::Table* movement);

  std::uint64_t tick_ = 0;
  std::uint32_t old_age_ = 0;
  const Send* send_ = nullptr;
  ByteWriter out_;
};

/// Returns 0 for a malformed datagram.
std::uint64_t tick_of_datagram(std::string_view datagram);

/// Reads a datagram one batch at a time.
class DatagramDecoder {
 public:
  struct Row {
    RowRef row;
    /// The tick of the stream that must have been applied.
    std::uint64_t fence = 0;
    /// The row's columns can be completed from a value of this tick or later.
    std::uint64_t oldest_base = 0;
    std::size_t index = 0;
  };
  using OnRow = std::function<void(const Row&)>;

  /// Calls `on_row` for each row. Returns false if the datagram is malformed, possibly after some calls.
  [[nodiscard]] bool decode(std::string_view datagram, const SchemaModel& model, const OnRow& on_row);

  // Call these from `on_row`. The results are valid until the next call.

  /// `base` is the client's value of the row.
  std::span<const std::int64_t> columns_of(const Row& row, std::span<const std::int64_t> base);
  [[nodiscard]] std::span<const std::string> blobs_of(const Row& row) const {
    return std::span(blobs_).subspan(row.index * blob_count_, blob_count_);
  }

 private:
  struct CodedColumn {
    std::size_t column = 0;
    LowBits bits;
  };

  [[nodiscard]] bool read_batch(ByteReader& in, const ComponentType& type, std::uint64_t tick, const OnRow& on_row);
  [[nodiscard]] bool read_values(ByteReader& in, const ComponentType& type, std::size_t count);

  // Kept between datagrams, so that decoding one allocates nothing.
  bool is_whole_ = false;
  std::vector<CodedColumn> coded_;
  std::size_t coded_count_ = 0;
  std::vector<std::int64_t> columns_;
  std::vector<std::string> blobs_;
  std::size_t blob_count_ = 0;
};

}  // namespace mayfly::detail
