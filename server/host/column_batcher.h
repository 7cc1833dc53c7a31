#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "mayfly/core/prefetch.h"
#include "protocol/journal.h"
#include "world/projection.h"

namespace mayfly::detail {

/// Copies the server's own writes into the journal, for components that hold only scalars. Those are most of a game's
/// writes, so it works in batches, for the reasons given at RowBatch.
class ColumnBatcher {
 public:
  ColumnBatcher(Journal& journal, const Projection& projection)
      : journal_(journal), projection_(projection), batches_(journal.replica().tables().size()) {}

  /// Returns false if the component has blobs or no columns, or is watched. `value` must stay valid until flush().
  [[nodiscard]] bool add(RowRef row, const void* value) {
    Batch* batch = batches_[row.table].get();
    if (batch == nullptr || batch->size == 0 || batch->size == RowBatch::capacity) [[unlikely]] {
      if (batch = begin_batch(row.table); batch == nullptr) return false;
    }
    prefetch(value);
    prefetch(batch->cells + row.place * batch->stride);
    prefetch(batch->cells + (row.place + 1) * batch->stride - 1);
    prefetch(batch->flags + row.place);
    batch->places[batch->size] = row.place;
    batch->values[batch->size++] = value;
    return true;
  }

  void flush();

 private:
  struct Batch {
    std::size_t size = 0;
    // These are only for prefetching.
    const std::int64_t* cells = nullptr;
    std::size_t stride = 0;
    const std::uint8_t* flags = nullptr;
    std::array<std::uint32_t, RowBatch::capacity> places{};
    std::array<const void*, RowBatch::capacity> values{};
  };

  /// Null if the table cannot be batched.
  Batch* begin_batch(std::uint32_t table);
  void write_batch(std::uint32_t table);

  Journal& journal_;
  const Projection& projection_;
  /// By table.
  std::vector<std::unique_ptr<Batch>> batches_;
  std::vector<std::uint32_t> waiting_tables_;
  std::vector<Quantiser::Batch<std::int64_t>> columns_;
};

}  // namespace mayfly::detail
