#include "entity_copier.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "protocol/blob_change.h"
#include "protocol/row_batch.h"
#include "protocol/wrapping.h"
#include "room/zone_values.h"

namespace mayfly::detail {

void EntityCopier::describe(std::uint32_t slot, zone::EntityState& state) const {
  Replica& replica = context_.replica;
  const EntityRecord& record = replica.record(slot);
  state.set_id(record.id);
  state.set_version(context_.entity(slot).version);
  state.set_authors(context_.journal.touched_by(slot));
  for (const RowRef row : record.rows) {
    const RowInfo& info = replica.info(row);
    zone::RowState& described = *state.add_rows();
    described.set_component(replica.type(row).id);
    to_values(replica.view(row), *described.mutable_values());
    described.set_interval(info.interval.to_wire());
    described.set_is_new(context_.journal.added(row));
    if (is_server(info.writer)) continue;
    described.set_writer(static_cast<std::uint64_t>(info.writer));
    described.set_epoch(info.epoch);
    described.set_is_loss_imminent(context_.authorities.handing_over(row));
  }
  for (const PeerId peer : context_.ties.peers_of(record.id)) state.add_ties(static_cast<std::uint64_t>(peer));
  state.set_is_orphan(context_.hierarchy.is_orphan(slot));
}

bool EntityCopier::fits_schema(const zone::EntityState& state) const {
  return state.id() != 0 && std::ranges::all_of(state.rows(), [this](const zone::RowState& row) {
           const ComponentType* type = context_.replica.model().find_component(row.component());
           return type != nullptr && std::ssize(type->columns) == row.values().columns_size() &&
                  std::ssize(type->blobs) == row.values().blobs_size();
         });
}

std::uint32_t EntityCopier::write(const zone::EntityState& state, ServerId owner) {
  Replica& replica = context_.replica;
  context_.journal.set_author(state.authors() | server_itself);
  if (!replica.slot_of(state.id())) context_.host.create_with(state.id(), {});
  const std::uint32_t slot = replica.entities().at(state.id());
  set_owner(slot, owner);
  context_.entity(slot) = {state.id(), state.version()};
  for (const RowRef row : replica.record(slot).rows.to_vector()) {
    const auto kept = std::ranges::find(state.rows(), replica.type(row).id, &zone::RowState::component);
    if (kept == state.rows().end() || kept->is_new()) context_.host.remove_copied_row(row);
  }
  for (const zone::RowState& row : state.rows()) write_row(slot, row);
  write_ties(state);
  context_.hierarchy.set_orphan(slot, state.is_orphan());
  context_.journal.touch(slot);
  context_.journal.set_author(server_itself);
  return slot;
}

void EntityCopier::write_row(std::uint32_t slot, const zone::RowState& state) {
  Replica& replica = context_.replica;
  const ComponentType& type = *replica.model().find_component(state.component());
  std::optional<RowRef> row = replica.find_in_slot(slot, type.id);
  change_ = {{}, {}, from_values(state.values())};
  for (std::uint32_t column = 0; column < type.columns.size(); ++column) {
    if (!row || replica.view(*row).columns[column] != change_.values.columns[column]) change_.columns.push_back(column);
  }
  for (std::uint32_t blob = 0; blob < type.blobs.size(); ++blob) {
    if (!row || replica.view(*row).blobs[blob] != change_.values.blobs[blob]) change_.blobs.push_back(blob);
  }
  if (row) {
    apply(*row, context_.journal.touched_by(slot));
  } else {
    context_.host.add_rows(replica.record(slot).id, {{&type, change_}});
  }
  row = replica.find_in_slot(slot, type.id);

  const PeerId writer{state.writer()};
  const bool is_own_client = server_of(writer) == context_.self && context_.peers.contains(writer);
  context_.authorities.mirror(row.value(), is_own_client ? writer : peer_of_server(replica.record(slot).owner),
                              state.epoch(), state.is_loss_imminent());
  context_.journal.set_interval(row.value(), RowInterval::from_wire(state.interval()));
}

void EntityCopier::write_ties(const zone::EntityState& state) {
  context_.ties.remove_all(state.id());
  for (const std::uint64_t peer : state.ties()) context_.ties.add(state.id(), PeerId{peer});
}

void EntityCopier::write(const zone::RowChanges& changes, ServerId owner) {
  const ComponentType* type = context_.replica.model().find_component(changes.component());
  if (type == nullptr || changes.steps_size() != changes.entities_size() * std::ssize(type->columns)) return;
  find_rows(changes, owner);
  if (!context_.journal.can_write_columns(type->index) || type->index == context_.hierarchy.table())
    return write_rows(*type, changes);
  for (std::size_t first = 0; first < found_.size(); first += RowBatch::capacity)
    write_batch(*type, changes, std::span(found_).subspan(first, std::min(RowBatch::capacity, found_.size() - first)));
}

// In short loops, so that the cache misses overlap.
void EntityCopier::find_rows(const zone::RowChanges& changes, ServerId owner) {
  const Replica& replica = context_.replica;
  found_.clear();
  std::uint64_t id = 0;
  for (int index = 0; index < changes.entities_size(); ++index) {
    id += static_cast<std::uint64_t>(changes.entities(index));
    if (const std::optional<std::uint32_t> slot = replica.slot_of(id)) found_.push_back({index, *slot});
  }
  constexpr std::size_t lookahead = 16;
  std::size_t count = 0;
  for (std::size_t next = 0; next < found_.size(); ++next) {
    prefetch(&replica.record(found_[std::min(next + lookahead, found_.size() - 1)].slot));
    const FoundRow found = found_[next];
    const std::optional<RowRef> row = replica.find_in_slot(found.slot, changes.component());
    if (row && replica.record(found.slot).owner == owner) found_[count++] = {found.index, found.slot, row->place};
  }
  found_.resize(count);
}

void EntityCopier::write_batch(const ComponentType& type, const zone::RowChanges& changes,
                               std::span<const FoundRow> rows) {
  const Table& table = context_.replica.table(type.index);
  const std::size_t width = type.columns.size();
  std::array<std::uint32_t, RowBatch::capacity> places{};
  batch_values_.resize(width);
  batch_masks_.assign(width, 0);
  batch_columns_.resize(width);
  std::iota(batch_columns_.begin(), batch_columns_.end(), 0U);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::int64_t* steps = changes.steps().data() + rows[row].index * width;
    const RowView old = table.view(places[row] = rows[row].place);
    for (std::size_t column = 0; column < width; ++column) {
      batch_values_[column][row] = wrapping_add(old.columns[column], steps[column]);
      batch_masks_[column] |= std::uint64_t{steps[column] != 0} << row;
    }
  }
  context_.journal.write_columns(type.index, {places.data(), rows.size()}, batch_values_.data());
  context_.projection.update_rows({type.index, {places.data(), rows.size()}, {batch_columns_, batch_masks_}});
  for (const FoundRow& row : rows) {
    if (row.index < changes.authors_size() && changes.authors(row.index) != 0)
      context_.journal.attribute({type.index, row.place}, changes.authors(row.index));
  }
}

void EntityCopier::write_rows(const ComponentType& type, const zone::RowChanges& changes) {
  const std::size_t width = type.columns.size();
  change_.values.columns.resize(width);
  change_.values.blobs.resize(type.blobs.size());
  auto blob = changes.blobs().begin();
  for (const auto [index, slot, place] : found_) {
    const std::int64_t* steps = changes.steps().data() + index * width;
    const RowRef row{type.index, place};
    const RowView old = context_.replica.view(row);
    change_.columns.clear();
    change_.blobs.clear();
    for (std::uint32_t column = 0; column < width; ++column) {
      change_.values.columns[column] = wrapping_add(old.columns[column], steps[column]);
      if (steps[column] != 0) change_.columns.push_back(column);
    }
    for (; blob != changes.blobs().end() && std::cmp_less_equal(blob->place(), index); ++blob) {
      const std::uint32_t which = blob->blob();
      if (std::cmp_less(blob->place(), index) || which >= old.blobs.size()) continue;
      change_.values.blobs[which] = old.blobs[which];
      if (apply_change(type.blobs[which], *blob, change_.values.blobs[which])) change_.blobs.push_back(which);
    }
    apply(row, index < changes.authors_size() ? changes.authors(index) : 0);
  }
}

void EntityCopier::apply(RowRef row, Authors authors) {
  if (change_.leaves().empty()) return;
  context_.journal.write(row, change_);
  if (authors != 0) context_.journal.attribute(row, authors);
  std::ignore = context_.projection.update_row(row, context_.replica.view(row), change_.leaves());
  if (row.table == context_.hierarchy.table()) context_.hierarchy.reindex(context_.replica.info(row).slot);
}

void EntityCopier::set_owner(std::uint32_t slot, ServerId owner) {
  const EntityRecord& record = context_.replica.record(slot);
  if (record.owner == owner) return;
  if (record.owner == 0) context_.world.add<ReadOnlyCopy>(context_.projection.entity_with(record.id));
  context_.replica.set_owner(slot, owner);
  for (const RowRef row : record.rows) {
    const PeerId writer = context_.replica.info(row).writer;
    if (is_server(writer) || server_of(writer) != context_.self)
      context_.authorities.mirror(row, peer_of_server(owner), 0, /*is_loss_imminent=*/false);
  }
}

}  // namespace mayfly::detail
