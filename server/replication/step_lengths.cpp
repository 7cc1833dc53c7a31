#include "step_lengths.h"

#include <algorithm>

#include "mayfly/schema/value_type.h"

namespace mayfly::detail {

StepLengths::Entry::Entry(const ComponentType& type)
    : blender(type),
      can_move(std::ranges::any_of(type.columns, [](const Column& column) { return is_floating(column.type); })) {}

StepLengths::StepLengths(const TickChanges& changes) : changes_(changes) {
  for (const ComponentType& type : changes.journal().replica().model().components()) tables_.emplace_back(type);
}

std::span<const float> StepLengths::of(std::uint32_t table) const {
  const Entry& entry = tables_[table];
  entry.measuring.run([&] {
    const Table& rows = changes_.journal().replica().table(table);
    const std::span<const std::int64_t> old_columns = changes_.journal().table(table).old_columns;
    Row before;
    Row after;
    entry.lengths.clear();
    for (const WrittenRow row : changes_.table(table).rows()) {
      dequantise(rows.type(), {old_columns.subspan(row.offset, rows.column_count()), {}}, before);
      dequantise(rows.type(), {rows.view(row.place).columns, {}}, after);
      entry.lengths.push_back(static_cast<float>(std::min(entry.blender.distance(before.view(), after.view()), 1e30)));
    }
  });
  return entry.lengths;
}

void StepLengths::end_tick() {
  for (const std::uint32_t table : changes_.journal().changed_tables()) tables_[table].measuring.reset();
}

}  // namespace mayfly::detail
