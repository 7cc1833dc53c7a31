#include "change_tracker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "mayfly/core/prefetch.h"
#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

ChangeTracker::ChangeTracker(Journal& journal, const WorldHost& host)
    : journal_(journal), replica_(journal.replica()), host_(host), marks_(replica_.tables().size()) {
  journal.table(replica_.model().find_component(component_id<Persistent>)->index).watched = true;
}

void ChangeTracker::note_loaded(std::uint64_t entity, bool is_stored_as_loaded) {
  const std::uint32_t slot = replica_.entities().at(entity);
  stored_states_.resize(replica_.slot_count());
  stored_states_[slot] = is_stored_as_loaded ? StoredState::Loaded : StoredState::Reloaded;
  for (const RowRef row : replica_.record(slot).rows) {
    mark_of(row) = stored;
    journal_.table(row.table).flags[row.place] = TableJournal::Added;
  }
}

void ChangeTracker::adopt(std::uint32_t slot) {
  stored_states_.resize(replica_.slot_count());
  stored_states_[slot] = StoredState::Reloaded;
  for (const RowRef row : replica_.record(slot).rows) mark_of(row) = stored;
  journal_.touch(slot);
}

bool ChangeTracker::forget(std::uint32_t slot) {
  journal_.each_row(slot, [this](RowRef row) { mark_of(row) = not_stored; });
  return std::exchange(stored_states_[slot], StoredState::None) != StoredState::None;
}

void ChangeTracker::gather(std::set<std::uint64_t>* departed) {
  stored_states_.resize(replica_.slot_count());
  for (const std::uint32_t slot : journal_.touched()) {
    const bool was_stored = stored_states_[slot] != StoredState::None;
    review(slot);
    if (departed != nullptr && was_stored && stored_states_[slot] == StoredState::None)
      departed->insert(replica_.record(slot).id);
  }
  for (const std::uint32_t table : journal_.changed_tables()) {
    std::vector<Mark>& marks = marks_[table];
    const std::span<const WrittenRow> written = journal_.table(table).written;
    for (std::size_t index = 0; index < written.size(); ++index) {
      // In a large world, both the mark and the row's info are cache misses.
      constexpr std::size_t lead = 8;
      if (const std::uint32_t next = written[std::min(index + lead, written.size() - 1)].place; next < marks.size()) {
        prefetch(&marks[next]);
        prefetch(&replica_.info({table, next}));
      }
      const std::uint32_t place = written[index].place;
      if (place < marks.size() && marks[place] != not_stored) put({table, place}, marks[place]);
    }
  }
  compact_if_wasteful();
}

// Without this, short-lived entities would grow the batch without bound while commits are failing.
void ChangeTracker::compact_if_wasteful() {
  constexpr std::size_t least_worthwhile = 10'000;
  if (undoing_count_ < std::max(least_worthwhile, batch_.steps.size() / 8)) return;
  Batch old;
  swap_batch(old);
  batch_ = old.compacted(replica_.model());
}

void ChangeTracker::swap_batch(Batch& empty) {
  first_mark_ += batch_.steps.size();
  undoing_count_ = 0;
  std::swap(batch_, empty);
}

// A crash ends every connection, so an entity tied to one is stored as if that connection had already ended.
auto ChangeTracker::stored_state_for(std::uint32_t slot) const -> StoredState {
  const EntityRecord& record = replica_.record(slot);
  if (record.detached && !journal_.is_unloaded(slot)) return StoredState::None;
  const std::optional<RowRef> marker = replica_.find_in_slot(slot, component_id<Persistent>);
  const bool is_tied = host_.is_tied(record.id);
  if (is_tied && marker && has_key(replica_.view(*marker))) return StoredState::Unloaded;
  if (is_tied && !marker) return StoredState::None;

  const std::optional<std::uint32_t> parent = host_.hierarchy().parent_of(slot, Inherited::Lifetime);
  const bool follows = parent && replica_.record(*parent).detached == record.detached;
  if (const StoredState inherited = follows ? stored_state_for(*parent) : StoredState::None;
      inherited != StoredState::None)
    return inherited == StoredState::Loaded ? StoredState::Loaded : StoredState::WithParent;
  if (!marker) return StoredState::None;
  return record.detached ? StoredState::Unloaded : StoredState::Loaded;
}

void ChangeTracker::review(std::uint32_t slot) {
  const EntityRecord& record = replica_.record(slot);
  if (record.owner != 0) return;
  const StoredState keeping = stored_state_for(slot);
  const StoredState before = std::exchange(stored_states_[slot], record.detached ? StoredState::None : keeping);
  if (keeping == StoredState::None && before == StoredState::None) return;

  if (keeping == StoredState::None) {
    batch_.add(Batch::Action::EraseEntity, record.id);
    ++undoing_count_;
  } else {
    const std::optional<RowRef> persistent = replica_.find_in_slot(slot, component_id<Persistent>);
    const RowRef marker = persistent ? *persistent : replica_.find_in_slot(slot, component_id<Parent>).value();
    // A child without a Persistent may just have lost one, and its key.
    if (keeping != before || !persistent || is_out_of_date(marker)) {
      constexpr std::array actions{Batch::Action::EraseEntity, Batch::Action::KeepLoaded, Batch::Action::KeepUnloaded,
                                   Batch::Action::KeepWithParent};
      batch_.add(actions.at(static_cast<std::size_t>(keeping)), record.id, marker.table, replica_.view(marker));
      batch_.steps.back().is_new = before == StoredState::None;
      undoing_count_ += before == StoredState::None ? 0 : 1;
    }
    keep_rows(slot);
  }
  if (stored_states_[slot] == StoredState::None)
    journal_.each_row(slot, [this](RowRef row) { mark_of(row) = not_stored; });
}

void ChangeTracker::keep_rows(std::uint32_t slot) {
  // Removals first, since a component may have been replaced.
  journal_.each_row(slot, [&](RowRef row) {
    if (!journal_.removed(row) || std::exchange(mark_of(row), not_stored) == not_stored) return;
    batch_.add(Batch::Action::EraseValue, replica_.record(slot).id, row.table);
    ++undoing_count_;
  });
  for (const RowRef row : replica_.record(slot).rows) {
    if (is_out_of_date(row)) put(row, mark_of(row));
  }
}

bool ChangeTracker::is_out_of_date(RowRef row) {
  return mark_of(row) == not_stored || journal_.table(row.table).has(row.place, TableJournal::Written);
}

void ChangeTracker::put(RowRef row, Mark& mark) {
  const RowView values = replica_.view(row);
  if (mark < first_mark_) {
    mark = first_mark_ + batch_.steps.size();
    batch_.add(Batch::Action::PutValue, replica_.info(row).entity, row.table, values);
  } else {
    const Batch::Step& step = batch_.steps[mark - first_mark_];
    std::ranges::copy(values.columns, batch_.columns.data() + step.first_column);
    std::ranges::copy(values.blobs, batch_.blobs.data() + step.first_blob);
  }
  if (const Projection& projection = host_.projection(); projection.may_have_unknown_fields(row.table))
    batch_.set_unknown_fields(mark - first_mark_, projection.unknown_fields(row));
}

auto ChangeTracker::mark_of(RowRef row) -> Mark& {
  std::vector<Mark>& marks = marks_[row.table];
  if (row.place >= marks.size()) marks.resize(row.place + 1);
  return marks[row.place];
}

}  // namespace mayfly::detail
