#include "replica/tick_decoder.h"

#include <algorithm>
#include <string_view>

#include "replica/blob_change.h"

namespace mayfly::detail {
namespace {

template <class Field>
std::size_t size_of(const Field& field) {
  return static_cast<std::size_t>(field.size());
}

bool additions_are_whole(const ComponentType& type, const wire::ComponentChanges& changes) {
  const std::size_t rows = size_of(changes.added_places());
  return size_of(changes.added_entities()) == rows && size_of(changes.added_columns()) == rows * type.columns.size() &&
         (changes.added_steps().empty() || changes.added_steps_size() == changes.added_columns_size()) &&
         size_of(changes.added_blob_sizes()) == rows * type.blobs.size();
}

}  // namespace

bool TickDecoder::apply_changes(const wire::Tick& tick) {
  replica_.reserve_entities(size_of(tick.added_entities()));
  std::uint64_t entity = 0;
  for (const std::int64_t difference : tick.added_entities()) {
    entity += static_cast<std::uint64_t>(difference);
    if (!replica_.add_entity(entity)) return false;
    observer_.entity_added(entity);
  }
  return std::ranges::all_of(tick.components(), [&](const wire::ComponentChanges& changes) {
    const ComponentType* type = replica_.model().find_component(changes.component());
    if (type == nullptr) return false;
    Table& table = replica_.table(type->index);
    return apply_block(table, changes) && apply_removals(table, changes) && apply_additions(table, changes);
  });
}

bool TickDecoder::apply_entity_removals(const wire::Tick& tick) {
  return std::ranges::all_of(tick.removed_entities(), [&](std::uint64_t entity) {
    if (!replica_.entities().contains(entity)) return false;
    const std::vector<RowRef> rows = replica_.detach_entity(entity);
    observer_.entity_removed(entity, rows);
    for (const RowRef row : rows) replica_.vacate(row);
    return true;
  });
}

bool TickDecoder::apply_block(Table& table, const wire::ComponentChanges& changes) {
  if (changes.block().empty()) return changes.blob_changes().empty();
  const ComponentType& type = table.type();
  auto change = changes.blob_changes().begin();
  const auto last_change = changes.blob_changes().end();

  const auto finish_row = [&](std::uint32_t place, std::span<const std::uint32_t> changed_columns) {
    changed_blobs_.clear();
    for (; change != last_change && change->place() == place; ++change) {
      const std::uint32_t blob = change->blob();
      if (blob >= type.blobs.size() || !apply_change(type.blobs[blob], *change, table.blobs(place)[blob])) return false;
      changed_blobs_.push_back(blob);
    }
    return observer_.row_changed({type.index, place}, {changed_columns, changed_blobs_});
  };
  return block_decoder_.decode(table, changes.block(), finish_row) && change == last_change;
}

bool TickDecoder::apply_removals(Table& table, const wire::ComponentChanges& changes) {
  return std::ranges::all_of(changes.removed_places(), [&](std::uint32_t place) {
    if (!table.occupied(place)) return false;
    const RowRef row{table.type().index, place};
    observer_.row_removed(row);
    replica_.detach_row(row);
    replica_.vacate(row);
    return true;
  });
}

bool TickDecoder::apply_additions(Table& table, const wire::ComponentChanges& changes) {
  const ComponentType& type = table.type();
  if (!additions_are_whole(type, changes)) return false;

  const std::int64_t* column = changes.added_columns().data();
  const std::int64_t* step = changes.added_steps().data();
  const std::uint32_t* blob_size = changes.added_blob_sizes().data();
  std::string_view blobs = changes.added_blobs();
  std::uint64_t place = 0;
  std::uint64_t entity = 0;
  for (int added = 0; added < changes.added_places_size(); ++added) {
    place += static_cast<std::uint64_t>(changes.added_places(added));
    entity += static_cast<std::uint64_t>(changes.added_entities(added));
    const RowRef row{type.index, static_cast<std::uint32_t>(place)};
    if (place >= Table::max_places || !replica_.add_row(entity, row)) return false;

    for (std::int64_t& value : table.columns(row.place)) value = *column++;
    if (!changes.added_steps().empty()) {
      for (std::int64_t& value : table.steps(row.place)) value = *step++;
    }
    for (std::string& blob : table.blobs(row.place)) {
      if (*blob_size > blobs.size()) return false;
      blob = blobs.substr(0, *blob_size);
      blobs.remove_prefix(*blob_size++);
    }
    if (!observer_.row_added(row)) return false;
  }
  return blobs.empty();
}

}  // namespace mayfly::detail
