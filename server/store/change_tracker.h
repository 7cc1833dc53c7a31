#pragma once

#include <cstdint>
#include <vector>

#include "batch.h"
#include "host/world_host.h"
#include "protocol/journal.h"

namespace mayfly::detail {

/// Copies what each tick has done to Persistent entities into a batch. A row that changes again is replaced there, so
/// a batch grows with the rows that have changed and not with the ticks that it covers.
class ChangeTracker {
 public:
  ChangeTracker(Journal& journal, const WorldHost& host);

  /// For an entity that has just been made from what the store has.
  void note_loaded(std::uint64_t entity, bool is_stored_as_loaded);
  /// Call it at the end of a tick, before the journal's ends. It adds the stored entities that have gone to `departed`,
  /// unless that is null.
  void gather(std::set<std::uint64_t>* departed);

  [[nodiscard]] bool has_changes() const { return !batch_.steps.empty(); }
  /// `empty` gets the batch, and lends its memory to the next.
  void hand_over(Batch& empty);

 private:
  enum class Keeping : std::uint8_t { None, Loaded, Unloaded };
  /// Says of a row whether it is stored and, from `first_mark_` up, which step of the batch has its value.
  using Mark = std::uint64_t;
  static constexpr Mark not_stored = 0;
  static constexpr Mark stored = 1;

  [[nodiscard]] Keeping keeping_for(std::uint32_t slot, std::optional<RowRef> marker) const;
  void review(std::uint32_t slot);
  void keep_rows(std::uint32_t slot);
  void compact_if_wasteful();
  [[nodiscard]] bool is_out_of_date(RowRef row);
  void put(RowRef row, Mark& mark);
  Mark& mark_of(RowRef row);

  Journal& journal_;
  Replica& replica_;
  const WorldHost& host_;
  Batch batch_;
  /// How many of its steps may have made earlier ones pointless.
  std::size_t undoing_count_ = 0;
  /// By slot.
  std::vector<Keeping> keepings_;
  /// By table and place.
  std::vector<std::vector<Mark>> marks_;
  Mark first_mark_ = stored + 1;
};

}  // namespace mayfly::detail
