#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

  std::size_t add_entity(std::uint64_t entity);
  void delete_entity(std::uint64_t entity, bool is_unloaded);
  void depart_entity(std::uint64_t entity);
  std::size_t add_row(RowRef row, std::uint32_t place);
  std::size_t refresh_row(RowRef row, std::uint32_t place, bool with_blobs);
  void remove_row(RowRef row, std::uint32_t place);
  /// The changes to send in the table's packed block, in any order.
  [[nodiscard]] std::vector<BlockRow>& chain(std::uint32_t table) { return draft(table).chain; }
  [[nodiscard]] std::size_t chained_size(std::uint32_t table, std::uint32_t change) const;

  /// An upper bound on the overhead that the returned sizes leave out.
  [[nodiscard]] std::size_t header_size() const { return 48 * open_tables_.size() + 4; }

  /// Adds every change in the tick, using the server's places.
  void add_everything();

  /// Writes the tick to `out`, which is empty if nothing was added, and resets the encoder. If `sizes` is not null, it
  /// receives each table's encoded size.
  void finish(std::string& out, std::vector<TableSize>* sizes = nullptr);

 private:
  struct RowsDraft {
    wire::Rows* message = nullptr;
    std::uint64_t last_place = 0;
    std::uint64_t last_entity = 0;
    bool has_steps = false;
  };

  struct TableDraft {
    wire::ComponentChanges* message = nullptr;
    std::vector<BlockRow> chain;
    RowsDraft added;
    RowsDraft refreshed;
  };

  TableDraft& draft(std::uint32_t table) { return drafts_[table].message != nullptr ? drafts_[table] : open(table); }
  TableDraft& open(std::uint32_t table);
  std::size_t write_row(RowsDraft& rows, RowRef row, std::uint32_t place, bool with_blobs);
  void finish_chain(std::uint32_t table);
  void finish_table(std::uint32_t table);

  const TickChanges* changes_ = nullptr;
  ViewChanges* log_ = nullptr;
  Replica& replica_;
  wire::Tick tick_;
  std::uint64_t last_entity_ = 0;
  std::vector<TableDraft> drafts_;
  std::vector<std::uint32_t> open_tables_;
  std::string block_buffer_;
};

}  // namespace mayfly::detail
