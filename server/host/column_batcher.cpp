#include "column_batcher.h"

#include <utility>

namespace mayfly::detail {

void ColumnBatcher::flush() {
  for (const std::uint32_t table : waiting_tables_) write_batch(table);
  waiting_tables_.clear();
}

void ColumnBatcher::write_batch(std::uint32_t table) {
  Batch& batch = *batches_[table];
  const std::size_t size = std::exchange(batch.size, 0);
  const std::size_t width = journal_.replica().table(table).type().columns.size();
  if (columns_.size() < size * width) columns_.resize(size * width);
  for (std::uint32_t column = 0; column < width; ++column) {
    projection_.binding(table).read_column(column, {batch.values.data(), size}, columns_.data() + column, width);
  }
  journal_.write_columns(table, {batch.places.data(), size}, columns_.data());
}

}  // namespace mayfly::detail
