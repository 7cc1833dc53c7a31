#include "replica/tick_encoder.h"

#include <algorithm>
#include <utility>

#include "replica/blob_change.h"

namespace mayfly::detail {
namespace {

/// Appends values as differences from the one before, which are small for ids and places.
class DifferenceWriter {
 public:
  explicit DifferenceWriter(google::protobuf::RepeatedField<std::int64_t>* field) : field_(field) {}

  void add(std::uint64_t value) { field_->Add(static_cast<std::int64_t>(value - std::exchange(last_, value))); }

 private:
  google::protobuf::RepeatedField<std::int64_t>* field_;
  std::uint64_t last_ = 0;
};

void encode_additions(Table& table, const TableJournal& journal, std::span<const std::uint32_t> places,
                      wire::ComponentChanges& changes) {
  DifferenceWriter added_places(changes.mutable_added_places());
  DifferenceWriter added_entities(changes.mutable_added_entities());
  bool has_steps = false;
  for (const std::uint32_t place : places) {
    if (!table.occupied(place) || journal.has(place, TableJournal::Removed)) continue;
    added_places.add(place);
    added_entities.add(table.info(place).entity);
    for (const std::int64_t column : table.columns(place)) changes.add_added_columns(column);
    for (const std::int64_t step : table.steps(place)) {
      changes.add_added_steps(step);
      has_steps = has_steps || step != 0;
    }
    for (const std::string& blob : table.blobs(place)) {
      changes.add_added_blob_sizes(static_cast<std::uint32_t>(blob.size()));
      changes.mutable_added_blobs()->append(blob);
    }
  }
  if (!has_steps) changes.clear_added_steps();
}

void encode_blob_changes(Table& table, TableJournal& journal, wire::ComponentChanges& changes) {
  const auto address = [](const TableJournal::OldBlob& old) { return std::pair(old.place, old.blob); };
  // A blob that was written twice is compared with the first of its old values.
  std::ranges::stable_sort(journal.old_blobs, {}, address);
  const auto repeats = std::ranges::unique(journal.old_blobs, {}, address);
  journal.old_blobs.erase(repeats.begin(), repeats.end());

  for (const TableJournal::OldBlob& old : journal.old_blobs) {
    wire::BlobChange& change = *changes.add_blob_changes();
    change.set_place(old.place);
    change.set_blob(old.blob);
    if (!describe_change(table.type().blobs[old.blob], old.value, table.blobs(old.place)[old.blob], change)) {
      changes.mutable_blob_changes()->RemoveLast();
    }
  }
}

void drop_if_empty(const wire::ComponentChanges& changes, wire::Tick& tick) {
  if (changes.block().empty() && changes.removed_places().empty() && changes.added_places().empty()) {
    tick.mutable_components()->RemoveLast();
  }
}

}  // namespace

void TickEncoder::encode_changes(Journal& journal, std::string& out) {
  tick_.Clear();
  DifferenceWriter added_entities(tick_.mutable_added_entities());
  for (const std::uint64_t entity : journal.created()) added_entities.add(entity);

  for (const std::uint32_t index : journal.changed_tables()) {
    Table& table = journal.replica().table(index);
    TableJournal& table_journal = journal.table(index);
    wire::ComponentChanges& changes = *tick_.add_components();
    changes.set_component(table.type().id);
    encode_writes(table, table_journal, changes);
    for (const std::uint32_t place : table_journal.removed) {
      if (!table_journal.has(place, TableJournal::Added)) changes.add_removed_places(place);
    }
    encode_additions(table, table_journal, table_journal.added, changes);
    drop_if_empty(changes, tick_);
  }

  tick_.mutable_removed_entities()->Add(journal.deleted().begin(), journal.deleted().end());
  tick_.SerializeToString(&out);
}

void TickEncoder::encode_snapshot(Journal& journal, std::string& out) {
  Replica& replica = journal.replica();
  wire::Tick tick;

  // Entities deleted in this tick are included, because the client gets this tick's events too.
  std::vector<std::uint64_t> entities(journal.deleted().begin(), journal.deleted().end());
  for (const auto& [entity, rows] : replica.entities()) entities.push_back(entity);
  std::ranges::sort(entities);
  DifferenceWriter added_entities(tick.mutable_added_entities());
  for (const std::uint64_t entity : entities) added_entities.add(entity);

  std::vector<std::uint32_t> places;
  for (Table& table : replica.tables()) {
    while (places.size() < table.place_count()) places.push_back(static_cast<std::uint32_t>(places.size()));
    wire::ComponentChanges& changes = *tick.add_components();
    changes.set_component(table.type().id);
    encode_additions(table, journal.table(table.type().index), std::span(places).first(table.place_count()), changes);
    drop_if_empty(changes, tick);
  }

  tick.mutable_removed_entities()->Add(journal.deleted().begin(), journal.deleted().end());
  tick.SerializeToString(&out);
}

void TickEncoder::encode_writes(Table& table, TableJournal& journal, wire::ComponentChanges& changes) {
  encode_blob_changes(table, journal, changes);
  if (!std::ranges::is_sorted(journal.written, {}, &TableJournal::WrittenRow::place)) {
    std::ranges::sort(journal.written, {}, &TableJournal::WrittenRow::place);
  }

  changed_rows_.clear();
  auto blob_change = changes.blob_changes().begin();
  for (const auto [place, offset] : journal.written) {
    const std::int64_t* before = journal.old_columns.data() + offset;
    const std::span<const std::int64_t> columns = table.columns(place);
    bool changed = std::mismatch(columns.begin(), columns.end(), before).first != columns.end();
    for (; blob_change != changes.blob_changes().end() && blob_change->place() == place; ++blob_change) changed = true;
    if (changed) changed_rows_.push_back({place, before});
  }
  if (!changed_rows_.empty()) block_encoder_.encode(table, changed_rows_, *changes.mutable_block());
}

}  // namespace mayfly::detail
