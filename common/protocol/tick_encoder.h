#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "byte_io.h"
#include "mayfly/wire.pb.h"
#include "tick_changes.h"

namespace mayfly::detail {

/// Encodes the state part of a Tick, for one client or for all that see the whole world. Protobuf merges concatenated
/// messages, so the rest of the Tick is simply appended.
///
/// Each `place` is the row's place on the client. A returned size is roughly the number of bytes that the call added.
class TickEncoder {
 public:
  /// The entities and rows that a tick adds to or removes from a client's view.
  struct ViewChanges {
    std::vector<std::uint64_t> entered;
    std::vector<std::uint64_t> departed;
    std::vector<std::uint64_t> deleted;
    std::vector<RowRef> hidden;
    std::vector<RowRef> shown;
    struct RowNumber {
      RowRef row;
      std::uint64_t number;
    };
    /// Rows whose newest change the client has not been sent, with the tick as of which it has each.
    std::vector<RowNumber> outdated;
    /// Rows that were outdated in an earlier tick, and have been sent.
    std::vector<RowRef> caught_up;
    // As in DatagramRowState.
    std::vector<RowRef> unconfirmed;
    std::vector<RowRef> confirmed;
    // As in wire::ComponentChanges.
    std::vector<RowNumber> intervals;
    std::vector<RowNumber> longest_steps;

    void clear();
  };

  struct TableSize {
    std::uint32_t table;
    std::size_t bytes;
  };

  explicit TickEncoder(const TickChanges& changes) : TickEncoder(changes.journal().replica()) { changes_ = &changes; }
  /// An encoder for whole rows only. It cannot write packed blocks.
  explicit TickEncoder(Replica& replica) : replica_(replica), drafts_(replica_.tables().size()) {}

  /// Records later additions and removals in `log`. Null stops recording.
  void log_to(ViewChanges* log) { log_ = log; }
  [[nodiscard]] ViewChanges* log() const { return log_; }

  std::size_t add_entity(std::uint64_t entity);
  void delete_entity(std::uint64_t entity, RemovalReason reason);
  void depart_entity(std::uint64_t entity);
  std::size_t add_row(RowRef row, std::uint32_t place) { return add_row(row, place, replica_.view(row)); }
  /// With other values than the row's own.
  std::size_t add_row(RowRef row, std::uint32_t place, RowView values);
  std::size_t refresh_row(RowRef row, std::uint32_t place, bool with_blobs);
  void remove_row(RowRef row, std::uint32_t place);
  /// add_row() has sent the interval of the row's writer.
  void set_interval(std::uint32_t table, std::uint32_t place, RowInterval interval);
  void set_longest_step(std::uint32_t table, std::uint32_t place, float length);
  /// The bytes that the two above have ever added.
  [[nodiscard]] std::size_t timing_size() const { return timing_size_; }
  /// The changes to send in the table's packed block, in any order.
  [[nodiscard]] BulkVector<BlockRow>& chain(std::uint32_t table) { return draft(table).chain; }
  /// Says that the chain so far is sorted by place, which saves checking it.
  void note_sorted(std::uint32_t table) { draft(table).sorted_count = chain(table).size(); }
  /// In place of chain(): the result of write_chain(), which must stay valid until finish().
  void share_chain(std::uint32_t table, std::string_view fields) { draft(table).shared_chain = fields; }
  /// Appends the fields of a ComponentChanges that carry these changes. Sorts `chain`.
  void write_chain(std::uint32_t table, std::span<BlockRow> chain, ByteWriter& out);
  [[nodiscard]] std::size_t chained_size(std::uint32_t table, std::uint32_t change) const;

  /// An upper bound on the overhead that the returned sizes leave out.
  [[nodiscard]] std::size_t header_size() const { return 56 * open_tables_.size() + 4; }

  /// Adds every change in the tick, using the server's places.
  void add_everything();

  /// Writes the tick to `out`, which is empty if nothing was added, and resets the encoder. If `sizes` is not null, it
  /// receives each table's encoded size.
  void finish(ByteWriter& out, std::vector<TableSize>* sizes = nullptr);
  [[nodiscard]] std::string finish();

 private:
  /// The lists of a wire::Rows, already packed.
  struct RowsDraft {
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] std::size_t encoded_size() const;
    /// Also empties the draft.
    void write(int number, ByteWriter& out);

    ByteWriter places;
    ByteWriter entities;
    ByteWriter columns;
    ByteWriter steps;
    ByteWriter blob_sizes;
    ByteWriter blobs;
    std::uint64_t last_place = 0;
    std::uint64_t last_entity = 0;
    bool has_steps = false;
  };

  struct TableDraft {
    bool is_open = false;
    bool chains_everything = false;
    BulkVector<BlockRow> chain;
    std::size_t sorted_count = 0;
    std::string_view shared_chain;
    ByteWriter removed_places;
    RowsDraft added;
    RowsDraft refreshed;
    ByteWriter intervals;
    ByteWriter longest_steps;
  };

  void write_timing(std::uint32_t place, std::uint32_t value, ByteWriter& out);
  TableDraft& draft(std::uint32_t table) {
    return drafts_[table] && drafts_[table]->is_open ? *drafts_[table] : open(table);
  }
  TableDraft& open(std::uint32_t table);
  void write_row(RowsDraft& rows, RowRef row, std::uint32_t place, RowView values, bool with_blobs);
  void write_blob_changes(const TableChanges& changes, BlockRow row, ByteWriter& out);
  std::string_view finish_chain(std::uint32_t table);
  /// Returns the table's encoded size.
  std::size_t finish_table(std::uint32_t table, ByteWriter& out);

  const TickChanges* changes_ = nullptr;
  ViewChanges* log_ = nullptr;
  Replica& replica_;
  ByteWriter added_entities_;
  ByteWriter deleted_entities_;
  ByteWriter departed_entities_;
  ByteWriter unloaded_entities_;
  std::uint64_t last_entity_ = 0;
  /// By table. Null until the table is first used.
  std::vector<std::unique_ptr<TableDraft>> drafts_;
  std::vector<std::uint32_t> open_tables_;
  std::size_t timing_size_ = 0;
  ByteWriter block_;
  ByteWriter chain_fields_;
  wire::BlobChange blob_change_;
  std::string buffer_;
};

}  // namespace mayfly::detail
