#include <bit>

#include "base/zigzag.h"
#include "block.h"
#include "column_count.h"
#include "mayfly/core/compiler.h"
#include "wrapping.h"

namespace mayfly::detail {
namespace {

/// The bits that a number needs, with its sign.
std::size_t cost_of(std::int64_t number) {
  return static_cast<std::size_t>(std::bit_width(zigzag(number) | 1U)) - (number == 0 ? 1 : 0);
}

}  // namespace

void BlockEncoder::encode(Table& table, std::span<const WrittenRow> rows, const std::int64_t* old_columns) {
  rows_ = rows;
  const std::size_t count = rows.size();
  numbers_.resize(2 * count * table.column_count());
  activity_.assign(table.column_count(), 0);
  with_column_count(table.column_count(), [&, rows, old_columns, count](auto column_count) {
    const std::size_t width = column_count;
    if (width == 0) return;
    std::int64_t* __restrict const cells = table.cells();
    std::int64_t* __restrict const activity = activity_.data();
    std::int64_t* __restrict numbers = numbers_.data();
    for (const auto [place, offset] : rows) {
      std::int64_t* const row = cells + place * width * 2;
      MAYFLY_UNROLL_3
      for (std::size_t column = 0; column < width; ++column) {
        const std::int64_t step = wrapping_subtract(row[column], old_columns[offset + column]);
        const std::int64_t residual = wrapping_subtract(step, std::exchange(row[width + column], step));
        numbers[2 * column * count] = step;
        numbers[(2 * column + 1) * count] = residual;
        activity[column] |= step | residual;
      }
      ++numbers;
    }
  });
  active_columns_.clear();
  narrow_columns_.clear();
  for (std::uint32_t column = 0; column < table.column_count(); ++column) {
    const std::int64_t* const steps = numbers_.data() + 2 * count * column;
    if (activity_[column] != 0) active_columns_.push_back({column, steps, steps + count});
  }
}

void BlockEncoder::narrow() {
  const std::size_t stride = 2 * active_columns_.size();
  narrow_numbers_.resize(rows_.size() * stride);
  std::int16_t* copy = narrow_numbers_.data();
  for (const ActiveColumn column : active_columns_) {
    std::int64_t lost = 0;
    unrolled(rows_.size(), [&](std::size_t change) {
      const std::int64_t step = column.steps[change];
      const std::int64_t residual = column.residuals[change];
      lost |= step ^ (copy[change * stride] = static_cast<std::int16_t>(step));
      lost |= residual ^ (copy[change * stride + 1] = static_cast<std::int16_t>(residual));
    });
    narrow_columns_.push_back(lost == 0 ? copy : nullptr);
    copy += 2;
  }
}

std::size_t BlockEncoder::bit_count(std::uint32_t change) const {
  // The bits below a number's lowest are mostly shifted out.
  const auto bits_of = [](std::int64_t number) {
    return number == 0 ? 0 : 2 + cost_of(number >> std::countr_zero(static_cast<std::uint64_t>(number)));
  };
  std::size_t bits = 0;
  for (const ActiveColumn& column : active_columns_)
    bits += std::min(bits_of(column.steps[change]), bits_of(column.residuals[change]));
  return bits;
}

void BlockEncoder::write(std::span<const BlockRow> rows, ByteWriter& out) const {
  out.varint(rows.size());
  if (!narrow_columns_.empty()) {
    unrolled(rows.size(), [rows, numbers = narrow_numbers_.data(), stride = 2 * active_columns_.size()](
                              std::size_t row) { prefetch(numbers + rows[row].change * stride); });
  }
  std::uint32_t next_place = 0;
  for (std::size_t first = 0; first < rows.size(); first += RowBatch::capacity) {
    const auto row_at = [batch = rows.data() + first](std::size_t row) { return batch[row]; };
    write_batch(std::min(rows.size() - first, RowBatch::capacity), row_at,
                narrow_columns_.empty() ? nullptr : narrow_columns_.data(), next_place, out);
  }
}

void BlockEncoder::write_all(ByteWriter& out) const {
  out.varint(rows_.size());
  std::uint32_t next_place = 0;
  for (std::size_t first = 0; first < rows_.size(); first += RowBatch::capacity) {
    const auto row_at = [batch = rows_.data() + first, first](std::size_t row) {
      return BlockRow{batch[row].place, static_cast<std::uint32_t>(first + row)};
    };
    write_batch(std::min(rows_.size() - first, RowBatch::capacity), row_at, nullptr, next_place, out);
  }
}

template <class RowAt>
void BlockEncoder::write_batch(std::size_t count, RowAt row_at, const std::int16_t* const* narrow_columns,
                               std::uint32_t& next_place, ByteWriter& out) const {
  Group numbers;
  const std::uint32_t first_place = std::exchange(next_place, row_at(count - 1).place + 1);
  if (next_place - first_place == count) {
    out.varint(0);
  } else {
    fill_group(numbers, count, [&row_at, next = first_place](std::size_t row) mutable {
      return row_at(row).place - std::exchange(next, row_at(row).place + 1);
    });
    write_group(numbers, count, out);
  }

  std::uint32_t next_column = 0;
  for (const ActiveColumn& column : active_columns_) {
    const std::int16_t* const narrow = narrow_columns != nullptr ? *narrow_columns++ : nullptr;
    const std::uint32_t skipped = column.index - next_column;
    if (narrow != nullptr
            ? write_column(count, row_at, Numbers<std::int16_t>{narrow, narrow + 1, 2 * active_columns_.size()},
                           skipped, out)
            : write_column(count, row_at, Numbers<std::int64_t>{column.steps, column.residuals, 1}, skipped, out))
      next_column = column.index + 1;
  }
  out.varint(0);
}

template <class RowAt, class Number>
bool BlockEncoder::write_column(std::size_t count, RowAt row_at, Numbers<Number> numbers, std::uint32_t skipped,
                                ByteWriter& out) {
  const auto [steps, residuals, stride] = numbers;
  // A few rows are enough to tell steady motion from changes that do not repeat, such as to health.
  std::ptrdiff_t saving = 0;
  for (std::size_t sample = 0; sample < 4; ++sample) {
    const std::size_t index = row_at(sample * count / 4).change * stride;
    saving += static_cast<std::ptrdiff_t>(cost_of(steps[index]) - cost_of(residuals[index]));
  }
  Group group;
  const auto gather = [&](const Number* column) {
    fill_group(group, count, [=](std::size_t row) { return column[row_at(row).change * numbers.stride]; });
  };
  gather(saving > 0 ? residuals : steps);
  if (saving <= 0 && plane_kernels().used_bits(group) == 0) {
    // With no residuals either, the client has no steps to reset.
    gather(residuals);
    if (plane_kernels().used_bits(group) == 0) return false;
    group.fill(0);
  }
  out.varint(column_tag(skipped, saving > 0));
  write_group(group, count, out);
  return true;
}

}  // namespace mayfly::detail
