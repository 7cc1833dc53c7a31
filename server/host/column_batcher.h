#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/journal.h"
#include "world/projection.h"

namespace mayfly::detail {

/// Copies the server's own writes into the journal, for components that hold only scalars. Those are most of a game's
/// writes, so it works in batches, for the reasons given at RowBatch.
class ColumnBatcher {
 public:
  ColumnBatcher(Journal& journal, const Projection& projection)
      : journal_(journal), projection_(projection), batches_(journal.replica().tables().size()) {}

  /// Returns false if the component has blobs. `value` must stay valid until flush().
  [[nodiscard]] bool add(RowRef row, const void* value) {
    if (!journal_.replica().type(row).blobs.empty()) return false;
    std::unique_ptr<Batch>& batch = batches_[row.table];
    if (!batch) batch = std::make_unique<Batch>();
    if (batch->size == 0) waiting_tables_.push_back(row.table);
    if (batch->size == RowBatch::capacity) write_batch(row.table);
    batch->places[batch->size] = row.place;
    batch->values[batch->size++] = value;
    return true;
  }

  void flush();

 private:
  struct Batch {
    std::size_t size = 0;
    std::array<std::uint32_t, RowBatch::capacity> places{};
    std::array<const void*, RowBatch::capacity> values{};
  };

  void write_batch(std::uint32_t table);

  Journal& journal_;
  const Projection& projection_;
  /// By table.
  std::vector<std::unique_ptr<Batch>> batches_;
  std::vector<std::uint32_t> waiting_tables_;
  std::vector<std::int64_t> columns_;
};

}  // namespace mayfly::detail
