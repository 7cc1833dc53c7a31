#include "replica/block.h"

#include <array>
#include <bit>

namespace mayfly::detail {
namespace {

constexpr unsigned order_bits = BlockDecoder::order_bits;
constexpr unsigned max_order = (1U << order_bits) - 1;

/// Finds the order at which some numbers take the fewest bits.
class OrderFitter {
 public:
  void add(std::uint64_t number) {
    ++counts_[width_of(number)];
    ++total_;
  }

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
  std::uint32_t total_ = 0;
};

/// Estimates what one way of predicting a column would cost.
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

std::uint32_t gap_before(std::span<const BlockRow> rows, std::size_t row) {
  return row == 0 ? rows[0].place : rows[row].place - rows[row - 1].place - 1;
}

}  // namespace

void BlockEncoder::code(Table& table, std::span<const ChangedRow> rows) {
  codes_.clear();
  for (std::uint32_t column = 0; column < table.type().columns.size(); ++column) code_column(table, rows, column);

  BitWriter bits(row_bits_);
  starts_.resize(rows.size() + 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t code = 0; code < codes_.size(); ++code) {
      bits.write_number(numbers_[code * rows.size() + row], codes_[code].order);
    }
    starts_[row + 1] = bits.position();
  }
  bits.finish();
  row_bits_.append(sizeof(std::uint64_t), '\0');
}

void BlockEncoder::write(std::span<const BlockRow> rows, std::string& block) const {
  OrderFitter gaps;
  for (std::size_t row = 0; row < rows.size(); ++row) gaps.add(gap_before(rows, row));
  const unsigned gap_order = gaps.best_order();

  BitWriter bits(block);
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
  for (std::size_t row = 0; row < rows.size(); ++row) {
    bits.write_number(gap_before(rows, row), gap_order);
    bits.copy(row_bits_.data(), starts_[rows[row].change], bit_count(rows[row].change));
  }
  bits.finish();
}

void BlockEncoder::code_column(Table& table, std::span<const ChangedRow> rows, std::uint32_t column) {
  const auto step_of = [&](const ChangedRow& row) {
    return wrapping_subtract(table.columns(row.place)[column], row.before[column]);
  };
  if (std::ranges::none_of(rows, step_of)) return;

  ResidualSummary plain;
  ResidualSummary predicted;
  for (const ChangedRow& row : rows) {
    const std::int64_t step = step_of(row);
    plain.add(step);
    predicted.add(wrapping_subtract(step, table.steps(row.place)[column]));
  }
  const bool predict = predicted.cost() < plain.cost();
  const std::uint8_t shift = (predict ? predicted : plain).shift();

  numbers_.resize(std::max(numbers_.size(), (codes_.size() + 1) * rows.size()));
  std::uint64_t* number = numbers_.data() + codes_.size() * rows.size();
  OrderFitter fitter;
  for (const ChangedRow& row : rows) {
    std::int64_t& last_step = table.steps(row.place)[column];
    const std::int64_t step = step_of(row);
    *number = zigzag(wrapping_subtract(step, predict ? last_step : 0) >> shift);
    fitter.add(*number++);
    last_step = step;
  }
  codes_.push_back({column, predict, shift, fitter.best_order()});
}

bool BlockDecoder::read_codes(BitReader& bits, std::size_t column_count) {
  const std::uint64_t code_count = bits.read_number(0);
  if (code_count > column_count) return false;
  codes_.resize(code_count);
  changed_.resize(code_count);

  std::uint64_t next_column = 0;
  for (ColumnCode& code : codes_) {
    const std::uint64_t gap = bits.read_number(0);
    if (gap >= column_count - next_column) return false;
    code.column = static_cast<std::uint32_t>(next_column + gap);
    code.predicted = bits.read(1) != 0;
    code.shift = static_cast<std::uint8_t>(bits.read(order_bits));
    code.order = static_cast<std::uint8_t>(bits.read(order_bits));
    next_column = code.column + 1;
  }
  return bits.ok();
}

}  // namespace mayfly::detail
