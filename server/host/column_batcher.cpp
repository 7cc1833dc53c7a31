#include "column_batcher.h"

#include <utility>

namespace mayfly::detail {

void ColumnBatcher::flush() {
  for (const std::uint32_t table : waiting_tables_) write_batch(table);
  waiting_tables_.clear();
}

ColumnBatcher::Batch* ColumnBatcher::begin_batch(std::uint32_t table) {
  Table& rows = journal_.replica().table(table);
  if (!journal_.can_write_columns(table) || rows.column_count() == 0) return nullptr;
  std::unique_ptr<Batch>& batch = batches_[table];
  if (!batch) batch = std::make_unique<Batch>();
  batch->size == 0 ? waiting_tables_.push_back(table) : write_batch(table);
  batch->cells = rows.cells();
  batch->stride = rows.stride();
  batch->flags = journal_.table(table).flags.data();
  return batch.get();
}

void ColumnBatcher::write_batch(std::uint32_t table) {
  Batch& batch = *batches_[table];
  const std::size_t size = std::exchange(batch.size, 0);
  const std::size_t width = journal_.replica().table(table).type().columns.size();
  if (columns_.size() < width) columns_.resize(width);
  for (std::uint32_t column = 0; column < width; ++column)
    projection_.binding(table).read_column(column, {batch.values.data(), size}, columns_[column]);
  journal_.write_columns(table, {batch.places.data(), size}, columns_.data());
}

}  // namespace mayfly::detail
