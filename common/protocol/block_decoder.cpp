#include "block.h"
#include "mayfly/core/prefetch.h"
#include "wrapping.h"

namespace mayfly::detail {

bool BlockDecoder::read_places(ByteReader& in, Table& table, std::size_t count) {
  Group gaps;
  if (!read_group(in, count, gaps)) return false;
  std::uint64_t next_place = next_place_;
  std::uint64_t all_gaps = 0;
  unrolled(count, [&](std::size_t row) {
    all_gaps |= static_cast<std::uint64_t>(gaps[row]);
    next_place += static_cast<std::uint64_t>(gaps[row]);
    places_[row] = static_cast<std::uint32_t>(next_place++);
  });
  next_place_ = next_place;
  const auto is_occupied = [&table](std::uint32_t place) { return table.occupied(place); };
  return all_gaps < Table::max_places && next_place <= table.place_count() &&
         (table.row_count() == table.place_count() ||
          std::ranges::all_of(std::span(places_).first(count), is_occupied));
}

bool BlockDecoder::read_columns(ByteReader& in, Table& table, std::size_t count) {
  const std::size_t width = table.column_count();
  std::array<std::int64_t*, RowBatch::capacity> rows;
  unrolled(count,
           [&, cells = table.cells()](std::size_t row) { prefetch(rows[row] = cells + places_[row] * (width * 2)); });

  columns_.clear();
  changed_.clear();
  Group steps;
  std::size_t column = 0;
  for (std::uint64_t tag = in.varint(); tag != 0; tag = in.varint(), ++column) {
    const std::uint64_t skipped = (tag - 1) / 2;
    if (skipped >= width - column || !read_group(in, count, steps)) return false;
    column += skipped;
    const auto apply = [&, column, last_step = width + column](std::size_t row, std::int64_t step) {
      std::int64_t* const cells = rows[row];
      cells[column] = wrapping_add(cells[column], step);
      cells[last_step] = steps[row] = step;
    };
    if (tag % 2 == 0) {
      unrolled(count, [&](std::size_t row) { apply(row, wrapping_add(steps[row], rows[row][width + column])); });
    } else {
      unrolled(count, [&](std::size_t row) { apply(row, steps[row]); });
    }
    columns_.push_back(static_cast<std::uint32_t>(column));
    changed_.push_back(plane_kernels().nonzero(steps));
  }
  return in.ok();
}

}  // namespace mayfly::detail
