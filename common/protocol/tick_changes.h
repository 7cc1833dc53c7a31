#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "block.h"
#include "journal.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

/// The net changes to one table's rows in a tick, encoded once for all clients.
class TableChanges {
 public:
  static constexpr std::uint32_t unchanged = ~0U;

  /// Encodes the changes and updates the rows' steps.
  void encode(Table& table, TableJournal& journal);
  void clear();

  /// Sorted by place. A `change` argument is an index into this list.
  [[nodiscard]] std::span<const ChangedRow> rows() const { return rows_; }
  [[nodiscard]] std::uint32_t change_at(std::uint32_t place) const {
    return place < change_by_place_.size() ? change_by_place_[place] : unchanged;
  }
  [[nodiscard]] const BlockEncoder& block() const { return block_; }

  [[nodiscard]] bool has_blobs() const { return !blob_changes_.empty(); }
  [[nodiscard]] std::span<const wire::BlobChange* const> blobs_of(std::uint32_t change) const {
    if (!has_blobs()) return {};
    return {blob_changes_.data() + first_blob_[change], blob_changes_.data() + first_blob_[change + 1]};
  }

 private:
  void describe_blobs(Table& table, TableJournal& journal);

  std::vector<ChangedRow> rows_;
  std::vector<std::uint32_t> change_by_place_;
  BlockEncoder block_;
  google::protobuf::RepeatedPtrField<wire::BlobChange> blob_changes_;
  /// Each change's first index in `blob_changes_`, followed by the end index.
  std::vector<int> first_blob_;
};

class TickChanges {
 public:
  explicit TickChanges(Journal& journal) : journal_(journal), tables_(journal.replica().tables().size()) {}

  /// Call it once per tick, even with no clients.
  void encode();
  /// Call it before the journal's tick ends.
  void clear();

  [[nodiscard]] Journal& journal() const { return journal_; }
  [[nodiscard]] const TableChanges& table(std::uint32_t index) const { return tables_[index]; }

 private:
  Journal& journal_;
  std::vector<TableChanges> tables_;
};

}  // namespace mayfly::detail
