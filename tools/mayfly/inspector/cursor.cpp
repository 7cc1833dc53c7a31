#include "cursor.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "item_json.h"
#include "schema/row_codec.h"

namespace mayfly::tool {

void Cursor::go_to(std::uint64_t tick, std::uint64_t client) {
  const std::uint64_t earlier_client = playhead_.client();
  playhead_.set_client(client);
  if (tick_ == tick && playhead_.client() == earlier_client) return;
  tick_.reset();
  summaries_.reset();
  items_.clear();
  playhead_.seek(std::max<std::uint64_t>(tick, 1) - 1);
  tables_before_.assign(shown().tables().begin(), shown().tables().end());
  detail::Playback& playback = playhead_.playback();
  const detail::ChangeHandler list = [this](const detail::ChangeSet& changes) {
    add_changes(changes);
    return Result<>();
  };
  while (const capture::Record* record = playhead_.play_up_to(tick, list)) {
    if (playhead_.tick() == tick &&
        !add_items(recording_, playhead_.client(), *record, playback.state().replica()->message(), items_))
      playback.file().refuse("a record is malformed");
  }
  tick_ = tick;
}

const EntitySummaries& Cursor::summaries() {
  if (!summaries_) summaries_.emplace(world());
  return *summaries_;
}

void Cursor::describe(detail::RowRef row, detail::Json& object) {
  describe(row, encode_row(shown().type(row), shown().view(row)), object);
}

void Cursor::describe(const Item& update, detail::Json& object) {
  const detail::RowRef row{recording_.model().find_component(update.component)->index, update.id};
  if (shown().table(row.table).occupied(row.place)) return describe(row, object);
  const auto removal = std::ranges::find_if(items_, [&update](const Item& item) {
    return item.kind == Item::Kind::ComponentRemoved && item.component == update.component && item.id == update.id;
  });
  if (removal != items_.end()) describe(row, removal->bytes, object);
}

void Cursor::describe(detail::RowRef row, const std::string& bytes, detail::Json& object) {
  const detail::ComponentType& type = shown().type(row);
  add_value(object, "value", recording_.codec().write(type, bytes));
  const detail::Table& before = tables_before_[row.table];
  if (!before.occupied(row.place)) return;
  const std::string old_bytes = encode_row(type, before.view(row.place));
  if (old_bytes == bytes) return;
  if (Result<detail::Json> old = recording_.codec().write(type, old_bytes)) object["before"] = std::move(*old);
}

void Cursor::add_changes(const detail::ChangeSet& changes) {
  using enum Item::Kind;
  for (const auto& entity : changes.added_entities) items_.push_back({EntityAdded, entity.id});
  for (const detail::ChangeSet::TableDelta* delta : changes.tables) {
    delta->updated.each_row([this](detail::RowRef row, detail::Leaves leaves) {
      if (!leaves.empty()) add_item(Item::Kind::ReceivedUpdates, row);
    });
    for (const std::uint32_t place : delta->removed) add_item_with_value(ComponentRemoved, {delta->table, place});
    for (const std::uint32_t place : delta->added) add_item_with_value(ComponentAdded, {delta->table, place});
  }
  for (const auto& entity : changes.removed_entities) {
    for (const detail::RowRef row : changes.rows_of(entity)) add_item_with_value(ComponentRemoved, row);
    items_.push_back({.kind = EntityRemoved, .entity = entity.id, .code = static_cast<std::uint32_t>(entity.reason)});
  }
}

Item& Cursor::add_item(Item::Kind kind, detail::RowRef row) {
  return items_.emplace_back(Item{kind, shown().info(row).entity, shown().type(row).id, row.place});
}

void Cursor::add_item_with_value(Item::Kind kind, detail::RowRef row) {
  add_item(kind, row).bytes = encode_row(shown().type(row), shown().view(row));
}

}  // namespace mayfly::tool
