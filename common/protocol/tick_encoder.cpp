#include "tick_encoder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/zigzag.h"
#include "blob_change.h"

namespace mayfly::detail {
namespace {

using wire::ComponentChanges;

/// Differences are small for ids and places.
void write_difference(std::uint64_t number, std::uint64_t& last, ByteWriter& out) {
  out.varint(zigzag(static_cast<std::int64_t>(number - std::exchange(last, number))));
}

void move_to_field(int number, ByteWriter& list, ByteWriter& out) {
  out.field(number, list.view());
  list.clear();
}

}  // namespace

void TickEncoder::ViewChanges::clear() {
  entered.clear();
  departed.clear();
  deleted.clear();
  hidden.clear();
  shown.clear();
  outdated.clear();
  caught_up.clear();
  unconfirmed.clear();
  confirmed.clear();
  intervals.clear();
  longest_steps.clear();
}

std::size_t TickEncoder::add_entity(std::uint64_t entity) {
  if (log_ != nullptr) log_->entered.push_back(entity);
  const std::size_t size_before = added_entities_.size();
  write_difference(entity, last_entity_, added_entities_);
  return added_entities_.size() - size_before;
}

void TickEncoder::delete_entity(std::uint64_t entity, RemovalReason reason) {
  if (reason == RemovalReason::OutOfView) return depart_entity(entity);
  if (log_ != nullptr) log_->deleted.push_back(entity);
  deleted_entities_.varint(entity);
  if (reason == RemovalReason::Unloaded) unloaded_entities_.varint(entity);
}

void TickEncoder::depart_entity(std::uint64_t entity) {
  if (log_ != nullptr) log_->departed.push_back(entity);
  departed_entities_.varint(entity);
}

std::size_t TickEncoder::add_row(RowRef row, std::uint32_t place, RowView values) {
  if (log_ != nullptr) log_->shown.push_back(row);
  RowsDraft& rows = draft(row.table).added;
  const std::size_t size_before = rows.size();
  write_difference(replica_.info(row).entity, rows.last_entity, rows.entities);
  write_row(rows, row, place, values, /*with_blobs=*/true);
  if (const RowInterval interval = replica_.info(row).interval; interval != RowInterval{})
    set_interval(row.table, place, interval);
  return rows.size() - size_before;
}

std::size_t TickEncoder::refresh_row(RowRef row, std::uint32_t place, bool with_blobs) {
  RowsDraft& rows = draft(row.table).refreshed;
  const std::size_t size_before = rows.size();
  write_row(rows, row, place, replica_.view(row), with_blobs);
  return rows.size() - size_before;
}

void TickEncoder::remove_row(RowRef row, std::uint32_t place) {
  if (log_ != nullptr) log_->hidden.push_back(row);
  draft(row.table).removed_places.varint(place);
}

void TickEncoder::set_interval(std::uint32_t table, std::uint32_t place, RowInterval interval) {
  write_timing(place, interval.to_wire(), draft(table).intervals);
}

void TickEncoder::set_longest_step(std::uint32_t table, std::uint32_t place, float length) {
  write_timing(place, std::bit_cast<std::uint32_t>(length), draft(table).longest_steps);
}

void TickEncoder::write_timing(std::uint32_t place, std::uint32_t value, ByteWriter& out) {
  out.varint(place);
  out.varint(value);
  timing_size_ += ByteWriter::size_of(place) + ByteWriter::size_of(value);
}

void TickEncoder::write_chain(std::uint32_t table, std::span<BlockRow> chain, ByteWriter& out) {
  const TableChanges& changes = changes_->table(table);
  const auto unsorted = chain.subspan(draft(table).sorted_count - (draft(table).sorted_count != 0 ? 1 : 0));
  if (!std::ranges::is_sorted(unsorted, {}, &BlockRow::place)) std::ranges::sort(chain, {}, &BlockRow::place);
  draft(table).sorted_count = 0;
  changes.block().write(chain, block_);
  move_to_field(ComponentChanges::kBlockFieldNumber, block_, out);
  if (!changes.has_blobs()) return;
  for (const BlockRow row : chain) write_blob_changes(changes, row, out);
}

std::size_t TickEncoder::chained_size(std::uint32_t table, std::uint32_t change) const {
  const TableChanges& changes = changes_->table(table);
  std::size_t size = 1 + changes.block().bit_count(change) / 8;
  for (const wire::BlobChange* blob : changes.blobs_of(change))
    size += blob->value().size() + blob->erased().size() + 2 * static_cast<std::size_t>(blob->splices_size()) + 8;
  return size;
}

void TickEncoder::add_everything() {
  Journal& journal = changes_->journal();
  for (const std::uint64_t entity : journal.created()) add_entity(entity);
  for (const std::uint32_t table : journal.changed_tables()) {
    if (!changes_->table(table).rows().empty()) draft(table).chains_everything = true;
    const TableJournal& happened = journal.table(table);
    for (const std::uint32_t place : happened.removed) {
      if (!happened.has(place, TableJournal::Added)) remove_row({table, place}, place);
    }
    for (const std::uint32_t place : happened.added) {
      if (!happened.has(place, TableJournal::Removed)) add_row({table, place}, place);
    }
  }
  for (const RowRef row : journal.retimed()) {
    if (!journal.added(row) && !journal.removed(row)) set_interval(row.table, row.place, replica_.info(row).interval);
  }
  for (const std::uint32_t slot : journal.deleted()) delete_entity(replica_.record(slot).id, journal.removal_of(slot));
}

void TickEncoder::finish(ByteWriter& out, std::vector<TableSize>* sizes) {
  out.clear();
  if (sizes != nullptr) sizes->clear();
  move_to_field(wire::Tick::kAddedEntitiesFieldNumber, added_entities_, out);
  for (const std::uint32_t table : open_tables_) {
    const std::size_t size = finish_table(table, out);
    if (sizes != nullptr && size != 0) sizes->push_back({table, size});
  }
  move_to_field(wire::Tick::kDeletedEntitiesFieldNumber, deleted_entities_, out);
  move_to_field(wire::Tick::kDepartedEntitiesFieldNumber, departed_entities_, out);
  move_to_field(wire::Tick::kUnloadedEntitiesFieldNumber, unloaded_entities_, out);
  open_tables_.clear();
  last_entity_ = 0;
}

std::string TickEncoder::finish() {
  ByteWriter out;
  finish(out);
  return std::string(out.view());
}

TickEncoder::TableDraft& TickEncoder::open(std::uint32_t table) {
  if (!drafts_[table]) drafts_[table] = std::make_unique<TableDraft>();
  open_tables_.push_back(table);
  drafts_[table]->is_open = true;
  return *drafts_[table];
}

void TickEncoder::write_row(RowsDraft& rows, RowRef row, std::uint32_t place, RowView values, bool with_blobs) {
  Table& table = replica_.table(row.table);
  write_difference(place, rows.last_place, rows.places);
  for (const std::int64_t column : values.columns) rows.columns.varint(zigzag(column));
  for (const std::int64_t step : table.steps(row.place)) {
    rows.steps.varint(zigzag(step));
    rows.has_steps = rows.has_steps || step != 0;
  }
  const Blob* type = table.type().blobs.data();
  for (const std::string& blob : values.blobs) {
    const std::string_view bytes = with_blobs ? to_wire(*type++, blob, buffer_) : std::string_view();
    rows.blob_sizes.varint(with_blobs ? bytes.size() + 1 : 0);
    rows.blobs.bytes(bytes);
  }
}

void TickEncoder::write_blob_changes(const TableChanges& changes, BlockRow row, ByteWriter& out) {
  for (const wire::BlobChange* blob : changes.blobs_of(row.change)) {
    (blob_change_ = *blob).set_place(row.place);
    std::ignore = blob_change_.SerializeToString(&buffer_);
    out.begin_field(ComponentChanges::kBlobChangesFieldNumber, buffer_.size());
    out.bytes(buffer_);
  }
}

std::string_view TickEncoder::finish_chain(std::uint32_t table) {
  TableDraft& draft = *drafts_[table];
  chain_fields_.clear();
  if (std::exchange(draft.chains_everything, false)) {
    const TableChanges& changes = changes_->table(table);
    changes.write_whole_block(block_);
    move_to_field(ComponentChanges::kBlockFieldNumber, block_, chain_fields_);
    for (std::uint32_t change = 0; changes.has_blobs() && change < changes.rows().size(); ++change)
      write_blob_changes(changes, {changes.rows()[change].place, change}, chain_fields_);
  } else if (!draft.chain.empty()) {
    write_chain(table, draft.chain, chain_fields_);
    draft.chain.clear();
  }
  return draft.shared_chain.empty() ? chain_fields_.view() : std::exchange(draft.shared_chain, {});
}

std::size_t TickEncoder::finish_table(std::uint32_t table, ByteWriter& out) {
  TableDraft& draft = *drafts_[table];
  const std::string_view chain = finish_chain(table);
  draft.is_open = false;
  const std::size_t content_size =
      chain.size() + ByteWriter::field_size(draft.refreshed.encoded_size()) +
      ByteWriter::field_size(draft.removed_places.size()) + ByteWriter::field_size(draft.added.encoded_size()) +
      ByteWriter::field_size(draft.intervals.size()) + ByteWriter::field_size(draft.longest_steps.size());
  if (content_size == 0) return 0;
  const std::uint32_t id = replica_.table(table).type().id;
  const std::size_t size = 1 + ByteWriter::size_of(id) + content_size;
  out.begin_field(wire::Tick::kComponentsFieldNumber, size);
  out.varint_field(ComponentChanges::kComponentFieldNumber, id);
  out.bytes(chain);
  draft.refreshed.write(ComponentChanges::kRefreshedFieldNumber, out);
  move_to_field(ComponentChanges::kRemovedPlacesFieldNumber, draft.removed_places, out);
  draft.added.write(ComponentChanges::kAddedFieldNumber, out);
  move_to_field(ComponentChanges::kIntervalsFieldNumber, draft.intervals, out);
  move_to_field(ComponentChanges::kLongestStepsFieldNumber, draft.longest_steps, out);
  return size;
}

std::size_t TickEncoder::RowsDraft::size() const {
  return places.size() + entities.size() + columns.size() + steps.size() + blob_sizes.size() + blobs.size();
}

std::size_t TickEncoder::RowsDraft::encoded_size() const {
  if (places.empty()) return 0;
  std::size_t size = has_steps ? ByteWriter::field_size(steps.size()) : 0;
  for (const ByteWriter* list : {&places, &entities, &columns, &blob_sizes, &blobs})
    size += ByteWriter::field_size(list->size());
  return size;
}

void TickEncoder::RowsDraft::write(int number, ByteWriter& out) {
  if (places.empty()) return;
  out.begin_field(number, encoded_size());
  if (!std::exchange(has_steps, false)) steps.clear();
  move_to_field(wire::Rows::kPlacesFieldNumber, places, out);
  move_to_field(wire::Rows::kEntitiesFieldNumber, entities, out);
  move_to_field(wire::Rows::kColumnsFieldNumber, columns, out);
  move_to_field(wire::Rows::kStepsFieldNumber, steps, out);
  move_to_field(wire::Rows::kBlobSizesFieldNumber, blob_sizes, out);
  move_to_field(wire::Rows::kBlobsFieldNumber, blobs, out);
  last_place = last_entity = 0;
}

}  // namespace mayfly::detail
