#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replica/bits.h"
#include "replica/replica.h"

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
  /// `rows` ascend by place.
  void write(std::span<const BlockRow> rows, std::string& block) const;

 private:
  void code_column(Table& table, std::span<const ChangedRow> rows, std::uint32_t column);

  std::vector<ColumnCode> codes_;
  /// All rows of the first code, then all rows of the next.
  std::vector<std::uint64_t> numbers_;
  std::string row_bits_;
  /// Where each row is in `row_bits_`, and where the last ends.
  std::vector<std::size_t> starts_;
};

class BlockDecoder {
 public:
  /// Applies the block to `table`, and after each row calls `on_row(place, changed_columns)`, which returns false to
  /// give up. False means that the block is malformed, and part of it may have been applied.
  template <class OnRow>
  [[nodiscard]] bool decode(Table& table, std::string_view block, OnRow on_row) {
    BitReader bits(block);
    const std::uint64_t row_count = bits.read_number(0);
    const auto gap_order = static_cast<unsigned>(bits.read(order_bits));
    if (!read_codes(bits, table.type().columns.size())) return false;

    std::uint64_t next_place = 0;
    for (std::uint64_t row = 0; row < row_count; ++row) {
      const std::uint64_t gap = bits.read_number(gap_order);
      if (gap >= Table::max_places || !table.occupied(next_place + gap)) return false;
      const auto place = static_cast<std::uint32_t>(next_place + gap);
      next_place = place + 1;

      const std::span<std::int64_t> columns = table.columns(place);
      const std::span<std::int64_t> steps = table.steps(place);
      std::size_t changed_count = 0;
      for (const ColumnCode& code : codes_) {
        const std::int64_t residual = unzigzag(bits.read_number(code.order)) << code.shift;
        const std::int64_t step = wrapping_add(residual, code.predicted ? steps[code.column] : 0);
        steps[code.column] = step;
        columns[code.column] = wrapping_add(columns[code.column], step);
        changed_[changed_count] = code.column;
        changed_count += step != 0 ? 1 : 0;
      }
      if (!bits.ok() || !on_row(place, std::span<const std::uint32_t>(changed_.data(), changed_count))) return false;
    }
    return bits.ok() && bits.at_end();
  }

  /// The width of an order or a shift in the block's header.
  static constexpr unsigned order_bits = 6;

 private:
  [[nodiscard]] bool read_codes(BitReader& bits, std::size_t column_count);

  std::vector<ColumnCode> codes_;
  std::vector<std::uint32_t> changed_;
};

}  // namespace mayfly::detail
