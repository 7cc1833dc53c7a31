#include "block.h"

#include <array>
#include <bit>
#include <utility>
#include "mayfly/core/prefetch.h"

namespace mayfly::detail {
namespace {

constexpr unsigned order_bits = BlockDecoder::order_bits;
constexpr unsigned max_order = (1U << order_bits) - 1;

/// Finds the Exp-Golomb order that encodes a set of numbers in the fewest bits.
class OrderFitter {
 public:
  explicit OrderFitter(std::size_t total) : total_(static_cast<std::uint32_t>(total)) {}

  void add(std::uint64_t number) { ++counts_[width_of(number)]; }

  /// Raising the order by one costs a bit for each number that fitted already, and saves a bit for each that is at
  /// least two bits too wide.
  [[nodiscard]] std::uint8_t best_order() const {
    std::uint32_t fitting = 0;
    for (std::uint8_t order = 0; order < max_order; ++order) {
      fitting += counts_[order];
      if (fitting >= total_ - fitting - counts_[order + 1]) return order;
    }
    return max_order;
  }

 private:
  std::array<std::uint32_t, 65> counts_{};
  std::uint32_t total_;
};

/// Estimates the encoded size of a column under one prediction.
struct ResidualSummary {
  std::uint64_t all_bits = 0;
  std::uint64_t total_width = 0;
  std::uint64_t nonzero_count = 0;

  void add(std::int64_t residual) {
    all_bits |= static_cast<std::uint64_t>(residual);
    total_width += width_of(zigzag(residual));
    nonzero_count += residual != 0 ? 1 : 0;
  }
  [[nodiscard]] std::uint8_t shift() const {
    return all_bits == 0 ? 0 : static_cast<std::uint8_t>(std::countr_zero(all_bits));
  }
  [[nodiscard]] std::uint64_t cost() const { return total_width - nonzero_count * shift(); }
};

unsigned best_gap_order(std::span<const BlockRow> rows) {
  // At least half of the gaps are then 0.
  if (rows.empty() || rows.back().place + 1 - rows.size() <= rows.size() / 2) return 0;
  OrderFitter gaps(rows.size());
  std::uint32_t next_place = 0;
  for (const BlockRow row : rows) gaps.add(row.place - std::exchange(next_place, row.place + 1));
  return gaps.best_order();
}

}  // namespace

MAYFLY_BIT_LOOP void BlockEncoder::encode(Table& table, std::span<const ChangedRow> rows) {
  codes_.clear();
  for (std::uint32_t column = 0; column < table.type().columns.size(); ++column) code_column(table, rows, column);

  BitWriter bits(row_bits_, rows.size() * codes_.size() * max_number_bits);
  starts_.resize(rows.size() + 1);
  const std::span<const ColumnCode> codes = codes_;
  const std::uint64_t* const numbers = numbers_.data();
  std::size_t* const starts = starts_.data();
  std::size_t max_row_bits = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t start = bits.position();
    for (std::size_t code = 0; code < codes.size(); ++code)
      bits.write_number(numbers[code * rows.size() + row], codes[code].order);
    starts[row + 1] = bits.position();
    max_row_bits = std::max(max_row_bits, bits.position() - start);
  }
  max_row_bits_ = max_row_bits;
  short_rows_.resize(max_row_bits <= max_bits_at_once ? rows.size() : 0);
  for (std::size_t row = 0; row < short_rows_.size(); ++row) {
    const auto count = static_cast<unsigned>(starts[row + 1] - starts[row]);
    short_rows_[row] = BitWriter::bits_at(row_bits_.data(), starts[row], count) << 8U | count;
  }
}

MAYFLY_BIT_LOOP std::string_view BlockEncoder::write(std::span<const BlockRow> rows, std::string& buffer) const {
  const unsigned gap_order = best_gap_order(rows);
  BitWriter bits(buffer, (3 + 2 * codes_.size() + rows.size()) * max_number_bits + rows.size() * max_row_bits_);
  bits.write_number(rows.size(), 0);
  bits.write(gap_order, order_bits);
  bits.write_number(codes_.size(), 0);
  std::uint32_t next_column = 0;
  for (const ColumnCode& code : codes_) {
    bits.write_number(code.column - next_column, 0);
    bits.write(code.predicted ? 1 : 0, 1);
    bits.write(code.shift, order_bits);
    bits.write(code.order, order_bits);
    next_column = code.column + 1;
  }
  const char* const row_bits = row_bits_.data();
  const std::size_t* const starts = starts_.data();
  std::uint32_t next_place = 0;
  if (!short_rows_.empty()) {
    const std::uint64_t* const short_rows = short_rows_.data();
    for (const auto [place, change] : rows) {
      const std::uint64_t row = short_rows[change];
      bits.write_number_and(place - std::exchange(next_place, place + 1), gap_order, row >> 8U, row & 0xFFU);
    }
    return bits.bytes();
  }
  for (const auto [place, change] : rows) {
    bits.write_number(place - std::exchange(next_place, place + 1), gap_order);
    bits.copy(row_bits, starts[change], starts[change + 1] - starts[change]);
  }
  return bits.bytes();
}

MAYFLY_BIT_LOOP void BlockEncoder::code_column(Table& table, std::span<const ChangedRow> rows, std::uint32_t column) {
  const std::size_t stride = table.stride();
  std::int64_t* const values = table.cells() + column;
  std::int64_t* const last_steps = values + stride / 2;
  const auto step_of = [=](const ChangedRow& row) {
    return wrapping_subtract(values[row.place * stride], row.before[column]);
  };
  if (std::ranges::none_of(rows, step_of)) return;

  numbers_.resize(std::max(numbers_.size(), (codes_.size() + 1) * rows.size()));
  predicted_residuals_.resize(std::max(predicted_residuals_.size(), rows.size()));
  std::uint64_t* const numbers = numbers_.data() + codes_.size() * rows.size();
  std::uint64_t* const predicted_residuals = predicted_residuals_.data();
  ResidualSummary plain;
  ResidualSummary predicted;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::int64_t step = step_of(rows[row]);
    const std::int64_t residual = wrapping_subtract(step, std::exchange(last_steps[rows[row].place * stride], step));
    plain.add(step);
    predicted.add(residual);
    numbers[row] = static_cast<std::uint64_t>(step);
    predicted_residuals[row] = static_cast<std::uint64_t>(residual);
  }

  const bool predict = predicted.cost() < plain.cost();
  const std::uint8_t shift = predict ? predicted.shift() : plain.shift();
  const std::uint64_t* const residuals = predict ? predicted_residuals : numbers;
  OrderFitter fitter(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    fitter.add(numbers[row] = zigzag(static_cast<std::int64_t>(residuals[row]) >> shift));
  codes_.push_back({column, predict, shift, fitter.best_order()});
}

bool BlockDecoder::read_header(std::string_view block, std::size_t column_count) {
  bits_ = BitReader(block);
  rows_left_ = bits_.read_number(0);
  next_place_ = 0;
  gap_order_ = static_cast<unsigned>(bits_.read(order_bits));
  const std::uint64_t code_count = bits_.read_number(0);
  if (code_count > column_count) return false;
  codes_.resize(code_count);
  changed_.resize(code_count);
  numbers_.resize(std::max(numbers_.size(), code_count * RowBatch::capacity));
  columns_.clear();
  std::uint64_t next_column = 0;
  for (ColumnCode& code : codes_) {
    const std::uint64_t gap = bits_.read_number(0);
    if (gap >= column_count - next_column) return false;
    code.column = columns_.emplace_back(static_cast<std::uint32_t>(next_column + gap));
    code.predicted = bits_.read(1) != 0;
    code.shift = static_cast<std::uint8_t>(bits_.read(order_bits));
    code.order = static_cast<std::uint8_t>(bits_.read(order_bits));
    next_column = code.column + 1;
  }
  return bits_.ok();
}

MAYFLY_BIT_LOOP bool BlockDecoder::read_rows(Table& table, std::size_t count) {
  BitReader bits = bits_;
  const unsigned gap_order = gap_order_;
  const std::span<const ColumnCode> codes = codes_;
  std::uint64_t* const numbers = numbers_.data();
  std::uint64_t next_place = next_place_;
  const std::uint64_t place_count = table.place_count();
  const std::int64_t* const cells = table.cells();
  const std::size_t stride = table.stride();
  const std::size_t last_cell = stride != 0 ? 1 : 0;
  for (std::size_t row = 0; row < count; ++row) {
    bits.refill();
    const std::uint64_t gap = gap_order == 0 && bits.skip_if_one() ? 0 : bits.read_number(gap_order);
    if (gap >= place_count - next_place) return false;
    next_place += gap;
    // Decoding the bits is pure arithmetic, so fetch the row into cache meanwhile.
    prefetch(cells + next_place * stride);
    prefetch(cells + (next_place + 1) * stride - last_cell);
    places_[row] = static_cast<std::uint32_t>(next_place++);

    for (std::size_t code = 0; code < codes.size(); ++code)
      numbers[code * RowBatch::capacity + row] = bits.read_number(codes[code].order);
  }
  bits_ = bits;
  next_place_ = next_place;
  const auto is_occupied = [&table](std::uint32_t place) { return table.occupied(place); };
  return bits.ok() &&
         (table.row_count() == place_count || std::ranges::all_of(std::span(places_).first(count), is_occupied));
}

MAYFLY_BIT_LOOP void BlockDecoder::apply_rows(Table& table, std::size_t count) {
  const std::size_t stride = table.stride();
  for (std::size_t index = 0; index < codes_.size(); ++index) {
    const ColumnCode code = codes_[index];
    const std::int64_t kept_of_step = code.predicted ? -1 : 0;
    const std::uint64_t* const numbers = numbers_.data() + index * RowBatch::capacity;
    std::int64_t* const values = table.cells() + code.column;
    std::uint64_t changed = 0;
    for (std::size_t row = 0; row < count; ++row) {
      std::int64_t* const value = values + places_[row] * stride;
      const std::int64_t step = wrapping_add(unzigzag(numbers[row]) << code.shift, value[stride / 2] & kept_of_step);
      *value = wrapping_add(*value, step);
      value[stride / 2] = step;
      changed |= static_cast<std::uint64_t>(step != 0) << row;
    }
    changed_[index] = changed;
  }
}

}  // namespace mayfly::detail
