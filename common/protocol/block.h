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
// A Protobuf message per update costs over 20 bytes, and a field mask with varints about 4. Most values change by about
// the same step as in the last tick, so the block sends only the difference from that prediction, in a code fitted to
// this tick: about a byte per moving entity. The cost is that each block depends on the one before. A client joins this
// chain by receiving a row together with its steps.
namespace mayfly::detail {

/// How one block encodes a column. An unchanged column is left out, and keeps its steps.
struct ColumnCode {
  std::uint32_t column = 0;
  /// True if the last step is predicted to repeat, as for movement. Otherwise the prediction is no change, as for
  /// health.
  bool predicted = false;
  /// The number of low bits that are zero in every residual, as when doubles hold floats or values lie on a grid.
  std::uint8_t shift = 0;
  std::uint8_t order = 0;
};

struct ChangedRow {
  std::uint32_t place = 0;
  /// The row's columns as of the last block.
  const std::int64_t* before = nullptr;
};

/// A row of one client's block.
struct BlockRow {
  /// The row's place in the client's table.
  std::uint32_t place = 0;
  /// An index into the rows that were passed to BlockEncoder::encode().
  std::uint32_t change = 0;
};

/// Encodes each changed row once. Each client's block is then built by copying the bits of the rows that it has.
class BlockEncoder {
 public:
  /// Encodes the rows and updates their steps.
  void encode(Table& table, std::span<const ChangedRow> rows);
  [[nodiscard]] std::size_t bit_count(std::uint32_t change) const { return starts_[change + 1] - starts_[change]; }
  /// `rows` must be sorted by place. The result points into `buffer`.
  std::string_view write(std::span<const BlockRow> rows, std::string& buffer) const;

 private:
  void code_column(Table& table, std::span<const ChangedRow> rows, std::uint32_t column);

  std::vector<ColumnCode> codes_;
  /// All rows of the first code, then all rows of the next.
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint64_t> predicted_residuals_;
  std::size_t max_row_bits_ = 0;
  std::string row_bits_;
  /// Each row's bit offset in `row_bits_`, followed by the end offset.
  std::vector<std::size_t> starts_;
  /// Used if every row fits in a word, as is usual: the row's bits, with their count in the low byte.
  std::vector<std::uint64_t> short_rows_;
};

class BlockDecoder {
 public:
  /// Applies the block to `table`, calling `on_batch(RowBatch)` in order of place. `on_batch` returns false to abort.
  /// Returns false if the block is malformed, in which case part of it may have been applied.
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

  // The current batch. `numbers_` is indexed by code, then by row.
  std::array<std::uint32_t, RowBatch::capacity> places_{};
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint64_t> changed_;
};

}  // namespace mayfly::detail
