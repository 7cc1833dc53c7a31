#include "tick_decoder.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include "blob_change.h"

namespace mayfly::detail {
namespace {

template <class Field>
std::size_t size_of(const Field& field) {
  return static_cast<std::size_t>(field.size());
}

/// The number of places that a table needs for these rows, ignoring any beyond Table::max_places.
std::uint64_t place_count_of(const wire::Rows& rows) {
  std::uint64_t place = 0;
  std::uint64_t count = 0;
  for (const std::int64_t difference : rows.places()) {
    place += static_cast<std::uint64_t>(difference);
    if (place < Table::max_places) count = std::max(count, place + 1);
  }
  return count;
}

/// Walks the parallel lists of a wire::Rows, one row at a time. are_whole() must hold.
class RowReader {
 public:
  explicit RowReader(const wire::Rows& rows)
      : column_(rows.columns().data()),
        step_(rows.steps().empty() ? nullptr : rows.steps().data()),
        blob_size_(rows.blob_sizes().data()),
        blobs_(rows.blobs()) {}

  std::span<const std::int64_t> read_columns(std::size_t count) {
    return {std::exchange(column_, column_ + count), count};
  }

  void read_steps(std::span<std::int64_t> steps) {
    for (std::int64_t& step : steps) step = step_ != nullptr ? *step_++ : 0;
  }

  /// Calls `set(blob, value)` for each blob that the row brings. False means that one is cut short.
  template <class Set>
  [[nodiscard]] bool read_blobs(const ComponentType& type, Set set) {
    for (std::uint32_t blob = 0; blob < type.blobs.size(); ++blob, ++blob_size_) {
      if (*blob_size_ == 0) continue;
      const std::size_t size = *blob_size_ - 1;
      if (size > blobs_.size()) return false;
      set(blob, blobs_.substr(0, size));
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
};

}  // namespace

bool are_whole(const ComponentType& type, const wire::Rows& rows, bool are_new) {
  const std::size_t count = size_of(rows.places());
  return size_of(rows.entities()) == (are_new ? count : 0) && size_of(rows.columns()) == count * type.columns.size() &&
         (rows.steps().empty() || rows.steps_size() == rows.columns_size()) &&
         size_of(rows.blob_sizes()) == count * type.blobs.size();
}

bool TickDecoder::decode(const wire::Tick& tick) {
  return add_entities(tick) &&
         std::ranges::all_of(tick.components(), [this](const auto& changes) { return decode_component(changes); }) &&
         remove_entities(tick);
}

bool TickDecoder::add_entities(const wire::Tick& tick) {
  if (!budget_.admits_entities(size_of(tick.added_entities()))) return false;
  replica_.reserve_entities(size_of(tick.added_entities()));
  std::uint64_t entity = 0;
  for (const std::int64_t difference : tick.added_entities()) {
    entity += static_cast<std::uint64_t>(difference);
    if (!builder_.add_entity(entity)) return false;
  }
  return true;
}

bool TickDecoder::decode_component(const wire::ComponentChanges& changes) {
  const ComponentType* type = replica_.model().find_component(changes.component());
  // Reject a second entry for the component, which could update a row that the first has removed.
  if (type == nullptr || builder_.has_table(type->index)) return false;
  Table& table = replica_.table(type->index);
  const auto remove_row = [&](std::uint32_t place) { return builder_.remove_row({type->index, place}); };
  return decode_block(table, changes) &&
         std::ranges::all_of(changes.refreshed(), [&](const auto& rows) { return refresh_rows(table, rows); }) &&
         std::ranges::all_of(changes.removed_places(), remove_row) &&
         std::ranges::all_of(changes.added(), [&](const auto& rows) { return add_rows(table, rows); }) &&
         decode_timing(table, changes);
}

bool TickDecoder::decode_timing(Table& table, const wire::ComponentChanges& changes) {
  if (changes.intervals_size() % 2 != 0 || changes.longest_steps_size() % 2 != 0) return false;
  for (int index = 0; index < changes.intervals_size(); index += 2) {
    if (!table.occupied(changes.intervals(index))) return false;
    table.info(changes.intervals(index)).interval = RowInterval::from_wire(changes.intervals(index + 1));
  }
  if (changes.longest_steps().empty()) return true;
  auto& steps = builder_.longest_steps(table.type().index);
  for (int index = 0; index < changes.longest_steps_size(); index += 2)
    steps.emplace_back(changes.longest_steps(index), std::bit_cast<float>(changes.longest_steps(index + 1)));
  std::ranges::sort(steps, {}, [](const auto& step) { return step.first; });
  return true;
}

bool TickDecoder::decode_block(Table& table, const wire::ComponentChanges& changes) {
  if (changes.block().empty()) return changes.blob_changes().empty();
  const ComponentType& type = table.type();
  RowUpdates& updates = builder_.updates(type.index);
  auto change = changes.blob_changes().begin();
  const auto last_change = changes.blob_changes().end();

  const auto apply_blob_changes = [&](std::span<const std::uint32_t> places) {
    for (std::size_t row = 0; row < places.size(); ++row) {
      // A blob changes at most once, since each splice or patch takes time in proportion to the whole blob.
      for (std::uint32_t least = 0; change != last_change && change->place() == places[row]; ++change) {
        const std::uint32_t blob = change->blob();
        if (blob < std::exchange(least, blob + 1) || blob >= type.blobs.size() ||
            !budget_.admits_bytes(change->value().size()) ||
            !apply_change(type.blobs[blob], *change, table.blobs(places[row])[blob]))
          return false;
        changed_blobs_.add(blob, row);
      }
    }
    return true;
  };
  const auto finish_batch = [&](RowBatch batch) {
    if (change != last_change && change->place() <= batch.places.back()) {
      if (!apply_blob_changes(batch.places)) return false;
      batch.blobs = changed_blobs_.take();
    }
    batch.echoes = held_rows_.mask_of(type.index, batch.places);
    updates.add(batch);
    return true;
  };
  return block_decoder_.decode(table, changes.block(), finish_batch) && change == last_change;
}

bool TickDecoder::refresh_rows(Table& table, const wire::Rows& rows) {
  const ComponentType& type = table.type();
  if (!are_whole(type, rows, /*are_new=*/false) || !budget_.admits_bytes(rows.blobs().size())) return false;
  RowUpdates& updates = builder_.updates(type.index);
  const auto set_blob = [&](std::uint32_t blob, std::string_view value) {
    overwriter_.overwrite_blob(table, blob, value);
  };
  RowReader reader(rows);
  std::uint64_t place = 0;
  for (const std::int64_t difference : rows.places()) {
    place += static_cast<std::uint64_t>(difference);
    if (!table.occupied(place)) return false;
    const RowRef row{type.index, static_cast<std::uint32_t>(place)};
    overwriter_.overwrite(table, row.place, reader.read_columns(type.columns.size()), held_rows_.holds(row), updates);
    reader.read_steps(table.steps(row.place));
    if (!reader.read_blobs(type, set_blob)) return false;
  }
  overwriter_.flush(table, updates);
  return reader.at_end();
}

bool TickDecoder::add_rows(Table& table, const wire::Rows& rows) {
  const ComponentType& type = table.type();
  if (!are_whole(type, rows, /*are_new=*/true) || !budget_.admits_bytes(rows.blobs().size()) || !make_room(table, rows))
    return false;
  RowReader reader(rows);
  std::uint64_t place = 0;
  std::uint64_t entity = 0;
  for (int index = 0; index < rows.places_size(); ++index) {
    place += static_cast<std::uint64_t>(rows.places(index));
    entity += static_cast<std::uint64_t>(rows.entities(index));
    const RowRef row{type.index, static_cast<std::uint32_t>(place)};
    if (place >= Table::max_places || !builder_.add_row(entity, row)) return false;
    std::ranges::copy(reader.read_columns(type.columns.size()), table.columns(row.place).begin());
    reader.read_steps(table.steps(row.place));
    const auto set_blob = [&](std::uint32_t blob, std::string_view value) { table.blobs(row.place)[blob] = value; };
    if (!reader.read_blobs(type, set_blob)) return false;
  }
  return reader.at_end();
}

bool TickDecoder::make_room(Table& table, const wire::Rows& rows) {
  const std::uint64_t place_count = place_count_of(rows);
  const std::uint64_t needed = std::max<std::uint64_t>(place_count, table.row_count() + size_of(rows.places()));
  // Each row is also listed in its EntityRecord, where one more row may move several to the heap.
  if (!budget_.admits_bytes(12 * sizeof(RowRef) * size_of(rows.places())) || !budget_.admits_places(table, needed))
    return false;
  table.grow(place_count);
  return true;
}

bool TickDecoder::remove_entities(const wire::Tick& tick) {
  auto unloaded = tick.unloaded_entities().begin();
  for (const std::uint64_t id : tick.deleted_entities()) {
    const bool is_unloaded = unloaded != tick.unloaded_entities().end() && *unloaded == id;
    unloaded += is_unloaded ? 1 : 0;
    if (!builder_.remove_entity(id, is_unloaded ? RemovalReason::Unloaded : RemovalReason::Deleted)) return false;
  }
  return std::ranges::all_of(tick.departed_entities(),
                             [this](std::uint64_t id) { return builder_.remove_entity(id, RemovalReason::OutOfView); });
}

}  // namespace mayfly::detail
