#pragma once

#include <cstdint>
#include <vector>

#include "batch.h"
#include "host/world_host.h"
#include "protocol/journal.h"

namespace mayfly::detail {

/// Copies each tick's changes to Persistent entities and their children into a batch. A row that changes again is
/// overwritten in place, so the batch grows with the number of changed rows and not with the number of ticks.
class ChangeTracker {
 public:
  ChangeTracker(Journal& journal, const WorldHost& host);

  /// Call for an entity that has just been loaded from the store.
  void note_loaded(std::uint64_t entity, bool is_stored_as_loaded);
  // For an entity that comes from or goes to another server, and stays in the store meanwhile.
  void adopt(std::uint32_t slot);
  /// As of the last gather().
  [[nodiscard]] bool is_stored(std::uint32_t slot) const { return stored_states_[slot] != StoredState::None; }
  /// Returns whether it is stored.
  bool forget(std::uint32_t slot);

  /// Call at the end of a tick, before the journal is reset. If `departed` is not null, the stored entities that left
  /// the world or stopped being Persistent are added to it.
  void gather(std::set<std::uint64_t>* departed);

  [[nodiscard]] bool has_changes() const { return !batch_.steps.empty(); }
  /// Swaps the batch with `empty`, whose memory is reused for the next batch.
  void swap_batch(Batch& empty);

 private:
  /// `Reloaded` is either of the two before it, and lasts until the entity is reviewed.
  enum class StoredState : std::uint8_t { None, Loaded, Unloaded, WithParent, Reloaded };
  /// A row's state: not_stored, or stored, or from `first_mark_` up, the step of the current batch that holds its
  /// value.
  using Mark = std::uint64_t;
  static constexpr Mark not_stored = 0;
  static constexpr Mark stored = 1;

  [[nodiscard]] StoredState stored_state_for(std::uint32_t slot) const;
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
  /// How many steps in the batch may have made earlier steps redundant.
  std::size_t undoing_count_ = 0;
  /// By slot.
  std::vector<StoredState> stored_states_;
  /// By table and row index.
  std::vector<std::vector<Mark>> marks_;
  Mark first_mark_ = stored + 1;
};

}  // namespace mayfly::detail
