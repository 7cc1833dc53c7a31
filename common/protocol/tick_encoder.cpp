#include "tick_encoder.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace mayfly::detail {
namespace {

using Numbers = google::protobuf::RepeatedField<std::int64_t>;

std::size_t append(Numbers& numbers, std::int64_t number) {
  numbers.Add(number);
  return google::protobuf::io::CodedOutputStream::VarintSize64(zigzag(number));
}

/// Differences are small for ids and places.
std::size_t append_difference(Numbers& numbers, std::uint64_t number, std::uint64_t& last) {
  return append(numbers, static_cast<std::int64_t>(number - std::exchange(last, number)));
}

}  // namespace

void TickEncoder::ViewChanges::clear() {
  entered.clear();
  departed.clear();
  deleted.clear();
  hidden.clear();
  shown.clear();
}

std::size_t TickEncoder::add_entity(std::uint64_t entity) {
  if (log_ != nullptr) log_->entered.push_back(entity);
  return append_difference(*tick_.mutable_added_entities(), entity, last_entity_);
}

void TickEncoder::delete_entity(std::uint64_t entity, bool is_unloaded) {
  if (log_ != nullptr) log_->deleted.push_back(entity);
  tick_.add_deleted_entities(entity);
  if (is_unloaded) tick_.add_unloaded_entities(entity);
}

void TickEncoder::depart_entity(std::uint64_t entity) {
  if (log_ != nullptr) log_->departed.push_back(entity);
  tick_.add_departed_entities(entity);
}

std::size_t TickEncoder::add_row(RowRef row, std::uint32_t place) {
  if (log_ != nullptr) log_->shown.push_back(row);
  TableDraft& table = draft(row.table);
  RowsDraft& rows = table.added;
  if (rows.message == nullptr) rows.message = table.message->add_added();
  return append_difference(*rows.message->mutable_entities(), replica_.info(row).entity, rows.last_entity) +
         write_row(rows, row, place, /*with_blobs=*/true);
}

std::size_t TickEncoder::refresh_row(RowRef row, std::uint32_t place, bool with_blobs) {
  TableDraft& table = draft(row.table);
  if (table.refreshed.message == nullptr) table.refreshed.message = table.message->add_refreshed();
  return write_row(table.refreshed, row, place, with_blobs);
}

void TickEncoder::remove_row(RowRef row, std::uint32_t place) {
  if (log_ != nullptr) log_->hidden.push_back(row);
  draft(row.table).message->add_removed_places(place);
}

std::size_t TickEncoder::chained_size(std::uint32_t table, std::uint32_t change) const {
  const TableChanges& changes = changes_->table(table);
  std::size_t size = 1 + changes.block().bit_count(change) / 8;
  for (const wire::BlobChange* blob : changes.blobs_of(change))
    size += blob->value().size() + blob->erased().size() + 8;
  return size;
}

void TickEncoder::add_everything() {
  Journal& journal = changes_->journal();
  for (const std::uint64_t entity : journal.created()) add_entity(entity);
  for (const std::uint32_t table : journal.changed_tables()) {
    const std::span<const ChangedRow> rows = changes_->table(table).rows();
    if (!rows.empty()) {
      std::vector<BlockRow>& all = chain(table);
      all.resize(rows.size());
      for (std::uint32_t change = 0; change < rows.size(); ++change) all[change] = {rows[change].place, change};
    }
    const TableJournal& happened = journal.table(table);
    for (const std::uint32_t place : happened.removed) {
      if (!happened.has(place, TableJournal::Added)) remove_row({table, place}, place);
    }
    for (const std::uint32_t place : happened.added) {
      if (!happened.has(place, TableJournal::Removed)) add_row({table, place}, place);
    }
  }
  for (const std::uint32_t slot : journal.deleted()) delete_entity(replica_.record(slot).id, journal.is_unloaded(slot));
}

void TickEncoder::finish(std::string& out, std::vector<TableSize>* sizes) {
  for (const std::uint32_t table : open_tables_) finish_table(table);
  open_tables_.clear();
  last_entity_ = 0;

  auto& tables = *tick_.mutable_components();
  for (int index = tables.size() - 1; index >= 0; --index) {
    const wire::ComponentChanges& table = tables[index];
    if (table.block().empty() && table.refreshed().empty() && table.removed_places().empty() && table.added().empty()) {
      tables.SwapElements(index, tables.size() - 1);
      tables.RemoveLast();
    }
  }
  std::ignore = tick_.SerializeToString(&out);
  if (sizes != nullptr) {
    sizes->clear();
    for (const wire::ComponentChanges& table : tables) {
      sizes->push_back(
          {replica_.model().find_component(table.component())->index, static_cast<std::size_t>(table.GetCachedSize())});
    }
  }
  tick_.Clear();
}

TickEncoder::TableDraft& TickEncoder::open(std::uint32_t table) {
  open_tables_.push_back(table);
  drafts_[table].message = tick_.add_components();
  drafts_[table].message->set_component(replica_.table(table).type().id);
  return drafts_[table];
}

std::size_t TickEncoder::write_row(RowsDraft& rows, RowRef row, std::uint32_t place, bool with_blobs) {
  Table& table = replica_.table(row.table);
  wire::Rows& message = *rows.message;
  std::size_t size = append_difference(*message.mutable_places(), place, rows.last_place);
  for (const std::int64_t column : table.columns(row.place)) size += append(*message.mutable_columns(), column);
  for (const std::int64_t step : table.steps(row.place)) {
    size += append(*message.mutable_steps(), step);
    rows.has_steps = rows.has_steps || step != 0;
  }
  for (const std::string& blob : table.blobs(row.place)) {
    message.add_blob_sizes(with_blobs ? static_cast<std::uint32_t>(blob.size()) + 1 : 0);
    if (with_blobs) message.mutable_blobs()->append(blob);
    size += 1 + (with_blobs ? blob.size() : 0);
  }
  return size;
}

void TickEncoder::finish_chain(std::uint32_t table) {
  TableDraft& draft = drafts_[table];
  const TableChanges& changes = changes_->table(table);
  if (!std::ranges::is_sorted(draft.chain, {}, &BlockRow::place)) std::ranges::sort(draft.chain, {}, &BlockRow::place);
  draft.message->mutable_block()->assign(changes.block().write(draft.chain, block_buffer_));
  if (!changes.has_blobs()) return;
  for (const auto [place, change] : draft.chain) {
    for (const wire::BlobChange* blob : changes.blobs_of(change))
      (*draft.message->add_blob_changes() = *blob).set_place(place);
  }
}

void TickEncoder::finish_table(std::uint32_t table) {
  TableDraft& draft = drafts_[table];
  if (!draft.chain.empty()) finish_chain(table);
  for (RowsDraft* rows : {&draft.added, &draft.refreshed}) {
    if (rows->message != nullptr && !rows->has_steps) rows->message->clear_steps();
    *rows = {};
  }
  draft.chain.clear();
  draft.message = nullptr;
}

}  // namespace mayfly::detail
