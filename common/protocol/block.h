#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "group.h"
#include "replica.h"
#include "row_batch.h"

// The packed block carries one tick's changes to the columns of one table; docs/wire.md gives its layout.
//
// A Protobuf message per update costs over 20 bytes, and a field mask with varints about 4. Most values change by about
// the same step as in the last tick, so the block sends only the difference from that prediction: about a byte per
// moving entity. The cost is that each block depends on the one before. A client joins this chain by receiving a row
// together with its steps.
namespace mayfly::detail {

/// A row of one client's block.
struct BlockRow {
  /// The row's place in the client's table.
  std::uint32_t place;
  /// An index into the rows that were passed to BlockEncoder::encode().
  std::uint32_t change;
};

/// The number that precedes a column's group. `skipped` counts the columns since the batch's previous group.
constexpr std::uint64_t column_tag(std::uint64_t skipped, bool is_predicted) {
  return 2 * skipped + (is_predicted ? 2 : 1);
}

/// Works out each changed row's steps once. A client's block is then packed from the rows that it has, and depends on
/// no other row, so it reveals nothing that the client may not read.
class BlockEncoder {
 public:
  /// Updates the rows' steps. `rows` must be sorted by place, and stay valid while blocks are written.
  void encode(Table& table, std::span<const WrittenRow> rows, const std::int64_t* old_columns);

  /// Makes write() faster, and does not change its result. Call it before many calls to that.
  void narrow();

  /// Roughly the bits that the row adds to a block.
  [[nodiscard]] std::size_t bit_count(std::uint32_t change) const;

  /// `rows` must be sorted by place.
  void write(std::span<const BlockRow> rows, ByteWriter& out) const;
  /// Writes every row, with the server's places.
  void write_all(ByteWriter& out) const;

 private:
  struct ActiveColumn {
    std::uint32_t index;
    /// These two go by change. A residual is a step minus the step before it.
    const std::int64_t* steps;
    const std::int64_t* residuals;
  };

  /// One column's numbers, in either width. Those of a change start at `change * stride`.
  template <class Number>
  struct Numbers {
    const Number* steps;
    const Number* residuals;
    std::size_t stride;
  };

  /// Returns false if the column is left out.
  template <class RowAt, class Number>
  static bool write_column(std::size_t count, RowAt row_at, Numbers<Number> numbers, std::uint32_t skipped,
                           ByteWriter& out);
  /// `narrow_columns` is null, or has an item for each active column.
  template <class RowAt>
  void write_batch(std::size_t count, RowAt row_at, const std::int16_t* const* narrow_columns,
                   std::uint32_t& next_place, ByteWriter& out) const;

  std::span<const WrittenRow> rows_;
  /// For each column, its steps and then its residuals.
  BulkVector<std::int64_t> numbers_;
  /// By column: the union of all of its steps and residuals.
  std::vector<std::int64_t> activity_;
  std::vector<ActiveColumn> active_columns_;
  // Copies of the steps and residuals, with those of one change together, so that picking a row is one cache miss at
  // most. The pointer is null for a column that is too wide.
  BulkVector<std::int16_t> narrow_numbers_;
  std::vector<const std::int16_t*> narrow_columns_;
};

class BlockDecoder {
 public:
  /// Applies the block to `table`, calling `on_batch(RowBatch)` in order of place. `on_batch` returns false to abort.
  /// Returns false if the block is malformed, in which case part of it may have been applied.
  template <class OnBatch>
  [[nodiscard]] bool decode(Table& table, std::string_view block, OnBatch on_batch) {
    ByteReader in(block);
    next_place_ = 0;
    for (std::uint64_t left = in.varint(); left != 0;) {
      const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(left, RowBatch::capacity));
      left -= count;
      if (!read_places(in, table, count) || !read_columns(in, table, count)) return false;
      if (!on_batch(RowBatch{table.type().index, {places_.data(), count}, {columns_, changed_}})) return false;
    }
    return in.ok() && in.at_end();
  }

 private:
  [[nodiscard]] bool read_places(ByteReader& in, Table& table, std::size_t count);
  [[nodiscard]] bool read_columns(ByteReader& in, Table& table, std::size_t count);

  std::uint64_t next_place_ = 0;
  // The current batch.
  std::array<std::uint32_t, RowBatch::capacity> places_{};
  std::vector<std::uint32_t> columns_;
  std::vector<std::uint64_t> changed_;
};

}  // namespace mayfly::detail
