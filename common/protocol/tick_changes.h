#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/once.h"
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
  [[nodiscard]] std::span<const WrittenRow> rows() const { return rows_; }
  /// Each row's change, or `unchanged`. It is built on first use, by any thread. rows() must not be empty.
  [[nodiscard]] const std::uint32_t* by_place() const {
    indexing_.run([this] { build_index(); });
    return change_by_place_.data();
  }
  [[nodiscard]] std::uint32_t change_at(std::uint32_t place) const {
    return rows_.empty() ? unchanged : by_place()[place];
  }
  /// Empty if no write in this tick has been attributed, and otherwise indexed by change.
  [[nodiscard]] std::span<const Authors> authors() const {
    indexing_.run([this] { build_index(); });
    return authors_;
  }
  /// For the blocks of many clients.
  [[nodiscard]] const BlockEncoder& block() const {
    indexing_.run([this] { build_index(); });
    return block_;
  }
  void write_whole_block(ByteWriter& out) const { block_.write_all(out); }

  [[nodiscard]] bool has_blobs() const { return !blob_changes_.empty(); }
  [[nodiscard]] std::span<const wire::BlobChange* const> blobs_of(std::uint32_t change) const {
    if (!has_blobs()) return {};
    return {blob_changes_.data() + first_blob_[change], blob_changes_.data() + first_blob_[change + 1]};
  }

 private:
  void describe_blobs(Table& table, TableJournal& journal);
  void sort_by_place(BulkVector<WrittenRow>& rows, std::uint32_t place_count);
  void drop_unchanged_rows(Table& table, TableJournal& journal);
  void build_index() const;

  const TableJournal* journal_ = nullptr;
  std::span<const WrittenRow> rows_;
  BulkVector<WrittenRow> sorted_;
  mutable Once indexing_;
  mutable BulkVector<std::uint32_t> change_by_place_;
  mutable std::vector<Authors> authors_;
  mutable BlockEncoder block_;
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
