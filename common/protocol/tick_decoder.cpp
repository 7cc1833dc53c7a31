#include "tick_decoder.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "blob_change.h"

namespace mayfly::detail {
namespace {

template <class Field>
std::size_t size_of(const Field& field) {
  return static_cast<std::size_t>(field.size());
}

/// How many places a table needs for these rows, as far as they are within what any table has.
std::uint64_t place_count_of(const wire::Rows& rows) {
  std::uint64_t place = 0;
  std::uint64_t count = 0;
  for (const std::int64_t difference : rows.places()) {
    place += static_cast<std::uint64_t>(difference);
    if (place < Table::max_places) count = std::max(count, place + 1);
  }
  return count;
}

/// Reads whole rows one after another, and notes the leaves in which each differs from what it replaces.
class RowReader {
 public:
  RowReader(const wire::Rows& rows, std::vector<std::uint32_t>& changed_columns,
            std::vector<std::uint32_t>& changed_blobs)
      : column_(rows.columns().data()),
        step_(rows.steps().empty() ? nullptr : rows.steps().data()),
        blob_size_(rows.blob_sizes().data()),
        blobs_(rows.blobs()),
        changed_columns_(changed_columns),
        changed_blobs_(changed_blobs) {}

  [[nodiscard]] bool read_into(Table& table, std::uint32_t place) {
    changed_columns_.clear();
    changed_blobs_.clear();
    const std::span<std::int64_t> columns = table.columns(place);
    for (std::uint32_t index = 0; index < columns.size(); ++index, ++column_) {
      if (std::exchange(columns[index], *column_) != *column_) changed_columns_.push_back(index);
    }
    for (std::int64_t& step : table.steps(place)) step = step_ != nullptr ? *step_++ : 0;

    const std::span<std::string> blobs = table.blobs(place);
    for (std::uint32_t index = 0; index < blobs.size(); ++index, ++blob_size_) {
      if (*blob_size_ == 0) continue;
      const std::size_t size = *blob_size_ - 1;
      if (size > blobs_.size()) return false;
      if (blobs[index] != blobs_.substr(0, size)) changed_blobs_.push_back(index);
      blobs[index] = blobs_.substr(0, size);
      blobs_.remove_prefix(size);
    }
    return true;
  }

  [[nodiscard]] bool at_end() const { return blobs_.empty(); }

 private:
  const std::int64_t* column_;
  const std::int64_t* step_;
  const std::uint32_t* blob_size_;
  std::string_view blobs_;
  std::vector<std::uint32_t>& changed_columns_;
  std::vector<std::uint32_t>& changed_blobs_;
};

/// A row that cannot be read is left out: an observer is later asked to remove all that is there, and never heard of
/// it.
bool add_row(Replica& replica, std::uint64_t entity, RowRef row, RowReader& reader) {
  if (!replica.add_row(entity, row)) return false;
  if (reader.read_into(replica.table(row.table), row.place)) return true;
  replica.detach_row(row);
  replica.vacate(row);
  return false;
}

}  // namespace

bool are_whole(const ComponentType& type, const wire::Rows& rows, bool are_new) {
  const std::size_t count = size_of(rows.places());
  return size_of(rows.entities()) == (are_new ? count : 0) && size_of(rows.columns()) == count * type.columns.size() &&
         (rows.steps().empty() || rows.steps_size() == rows.columns_size()) &&
         size_of(rows.blob_sizes()) == count * type.blobs.size();
}

bool TickDecoder::apply_changes(const wire::Tick& tick) {
  if (!budget_.admits_entities(size_of(tick.added_entities()))) return false;
  replica_.reserve_entities(size_of(tick.added_entities()));
  std::uint64_t entity = 0;
  for (const std::int64_t difference : tick.added_entities()) {
    entity += static_cast<std::uint64_t>(difference);
    if (!replica_.add_entity(entity)) return false;
    observer_->entity_added(entity);
  }
  return std::ranges::all_of(tick.components(), [&](const wire::ComponentChanges& changes) {
    const ComponentType* type = replica_.model().find_component(changes.component());
    if (type == nullptr) return false;
    Table& table = replica_.table(type->index);
    return apply_block(table, changes) &&
           std::ranges::all_of(changes.refreshed(), [&](const auto& rows) { return apply_rows(table, rows, false); }) &&
           apply_removals(table, changes) &&
           std::ranges::all_of(changes.added(), [&](const auto& rows) { return apply_rows(table, rows, true); });
  });
}

bool TickDecoder::apply_entity_removals(const wire::Tick& tick) {
  auto unloaded = tick.unloaded_entities().begin();
  for (const std::uint64_t id : tick.deleted_entities()) {
    const bool is_unloaded = unloaded != tick.unloaded_entities().end() && *unloaded == id;
    unloaded += is_unloaded ? 1 : 0;
    if (!remove_entity(id, is_unloaded ? RemovalReason::Unloaded : RemovalReason::Deleted)) return false;
  }
  return std::ranges::all_of(tick.departed_entities(),
                             [this](std::uint64_t id) { return remove_entity(id, RemovalReason::OutOfView); });
}

bool TickDecoder::remove_entity(std::uint64_t entity, RemovalReason reason) {
  if (!replica_.entities().contains(entity)) return false;
  const std::uint32_t slot = replica_.detach_entity(entity);
  observer_->entity_removed(entity, replica_.record(slot).rows, reason);
  replica_.vacate_slot(slot);
  return true;
}

bool TickDecoder::apply_block(Table& table, const wire::ComponentChanges& changes) {
  if (changes.block().empty()) return changes.blob_changes().empty();
  const ComponentType& type = table.type();
  auto change = changes.blob_changes().begin();
  const auto last_change = changes.blob_changes().end();

  const auto finish_row = [&](std::uint32_t place) {
    changed_blobs_.clear();
    for (; change != last_change && change->place() == place; ++change) {
      const std::uint32_t blob = change->blob();
      if (blob >= type.blobs.size() || !budget_.admits_bytes(change->value().size()) ||
          !apply_change(type.blobs[blob], *change, table.blobs(place)[blob]))
        return false;
      changed_blobs_.push_back(blob);
    }
    return observer_->row_changed({type.index, place}, {changed_columns_, changed_blobs_});
  };
  const auto finish_batch = [&](const RowBatch& batch) {
    update_count_ += batch.places.size();
    const bool has_blobs = change != last_change && change->place() <= batch.places.back();
    if (!has_blobs && observer_->took_batch(batch)) return true;
    for (std::size_t row = 0; row < batch.places.size(); ++row) {
      batch.list_changed_columns(row, changed_columns_);
      if (!finish_row(batch.places[row])) return false;
    }
    return true;
  };
  return block_decoder_.decode(table, changes.block(), finish_batch) && change == last_change;
}

bool TickDecoder::apply_removals(Table& table, const wire::ComponentChanges& changes) {
  return std::ranges::all_of(changes.removed_places(), [&](std::uint32_t place) {
    if (!table.occupied(place)) return false;
    const RowRef row{table.type().index, place};
    observer_->row_removed(row);
    replica_.detach_row(row);
    replica_.vacate(row);
    return true;
  });
}

bool TickDecoder::make_room(Table& table, const wire::Rows& rows) {
  const std::uint64_t needed =
      std::max<std::uint64_t>(place_count_of(rows), table.row_count() + size_of(rows.places()));
  // Each is also listed with its entity, in a vector that starts with room for several.
  if (!budget_.admits_bytes(8 * sizeof(RowRef) * size_of(rows.places())) || !budget_.admits_places(table, needed))
    return false;
  table.reserve(size_of(rows.places()));
  return true;
}

bool TickDecoder::apply_rows(Table& table, const wire::Rows& rows, bool are_new) {
  if (!are_whole(table.type(), rows, are_new) || !budget_.admits_bytes(rows.blobs().size())) return false;
  if (are_new && !make_room(table, rows)) return false;
  RowReader reader(rows, changed_columns_, changed_blobs_);
  std::uint64_t place = 0;
  std::uint64_t entity = 0;
  for (int index = 0; index < rows.places_size(); ++index) {
    place += static_cast<std::uint64_t>(rows.places(index));
    if (place >= Table::max_places) return false;
    const RowRef row{table.type().index, static_cast<std::uint32_t>(place)};
    if (are_new) {
      entity += static_cast<std::uint64_t>(rows.entities(index));
      if (!add_row(replica_, entity, row, reader) || !observer_->row_added(row)) return false;
    } else {
      if (!table.occupied(place) || !reader.read_into(table, row.place)) return false;
      const Leaves changed{changed_columns_, changed_blobs_};
      if (!changed.empty() && !observer_->row_changed(row, changed)) return false;
    }
  }
  return reader.at_end();
}

}  // namespace mayfly::detail
