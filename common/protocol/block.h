#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bits.h"
#include "replica.h"
#include "row_batch.h"

// The packed block carries one tick's changes to the columns of one table; docs/wire.md gives its layout.
//
// A Protobuf message for each update costs over 20 bytes, and a field mask with varints about 4. Most of what changes
// in a game moves much as it did a tick ago, so the block sends only how each value differs from that prediction, in a
// code fitted to this tick: about a byte for a moving entity. The price is that blocks form a chain, which a client
// joins by receiving each row together with its steps.
namespace mayfly::detail {

/// How one block writes a column. A column in which nothing changed is left out, and keeps its steps.
struct ColumnCode {
  std::uint32_t column = 0;
  /// Whether the last step is expected again, as in movement; otherwise no change is, as in health.
  bool predicted = false;
  /// Low bits that are zero in every residual, as when doubles hold floats or values keep to a grid.
  std::uint8_t shift = 0;
  std::uint8_t order = 0;
};

struct ChangedRow {
  std::uint32_t place = 0;
  /// Its columns as of the last block.
  const std::int64_t* before = nullptr;
};

/// A row of one client's block.
struct BlockRow {
  /// The client's own.
  std::uint32_t place = 0;
  /// Which of the coded rows it is.
  std::uint32_t change = 0;
};

/// Codes each row once. A client's block is then a matter of copying the bits of the rows that it knows.
class BlockEncoder {
 public:
  /// Advances the rows' steps.
  void code(Table& table, std::span<const ChangedRow> rows);
  [[nodiscard]] std::size_t bit_count(std::uint32_t change) const { return starts_[change + 1] - starts_[change]; }
  /// `rows` ascend by place. The result is a part of `buffer`.
  std::string_view write(std::span<const BlockRow> rows, std::string& buffer) const;

 private:
  void code_column(Table& table, std::span<const ChangedRow> rows, std::uint32_t column);

  std::vector<ColumnCode> codes_;
  /// All rows of the first code, then all rows of the next.
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint64_t> predicted_residuals_;
  std::size_t max_row_bits_ = 0;
  std::string row_bits_;
  /// Where each row is in `row_bits_`, and where the last ends.
  std::vector<std::size_t> starts_;
  /// If all rows are short enough, as is usual: the bits of each, above a byte with their count.
  std::vector<std::uint64_t> short_rows_;
};

class BlockDecoder {
 public:
  /// Applies the block to `table`, and calls `on_batch(RowBatch)` with ascending places. That returns false to give up.
  /// False means that the block is malformed, and part of it may have been applied.
  template <class OnBatch>
  [[nodiscard]] bool decode(Table& table, std::string_view block, OnBatch on_batch) {
    if (!read_header(block, table.type().columns.size())) return false;
    while (rows_left_ != 0) {
      const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(rows_left_, RowBatch::capacity));
      rows_left_ -= count;
      if (!read_rows(table, count)) return false;
      apply_rows(table, count);
      if (!on_batch(RowBatch{table.type().index, {places_.data(), count}, {columns_, changed_}})) return false;
    }
    return bits_.at_end();
  }

  /// The width of an order or a shift in the block's header.
  static constexpr unsigned order_bits = 6;

 private:
  [[nodiscard]] bool read_header(std::string_view block, std::size_t column_count);
  [[nodiscard]] bool read_rows(Table& table, std::size_t count);
  void apply_rows(Table& table, std::size_t count);

  BitReader bits_;
  std::uint64_t rows_left_ = 0;
  std::uint64_t next_place_ = 0;
  unsigned gap_order_ = 0;
  std::vector<ColumnCode> codes_;
  std::vector<std::uint32_t> columns_;

  // The batch. Its numbers are by code and then by row.
  std::array<std::uint32_t, RowBatch::capacity> places_{};
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint64_t> changed_;
};

}  // namespace mayfly::detail
