#include "cursor.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "schema/row_codec.h"

namespace mayfly::tool {

void Cursor::go_to(std::uint64_t tick) {
  if (tick_ == tick) return;
  tick_.reset();
  summaries_.reset();
  items_.clear();
  playhead_.seek(std::max<std::uint64_t>(tick, 1) - 1);
  tables_before_.assign(replica().tables().begin(), replica().tables().end());
  detail::Playback& playback = playhead_.playback();
  const detail::ChangeHandler list = [this](const detail::ChangeSet& changes) {
    add_changes(changes);
    return Result<>();
  };
  while (const capture::Record* record = playhead_.play_up_to(tick, list)) {
    if (playhead_.tick() == tick && !add_items(*record, playback.state().replica()->message(), items_))
      playback.file().refuse("a record is malformed");
  }
  tick_ = tick;
}

const EntitySummaries& Cursor::summaries() {
  if (!summaries_) summaries_.emplace(replica());
  return *summaries_;
}

const detail::RecordedServer::Client* Cursor::client(std::uint64_t number) {
  if (recording_.is_clients()) return nullptr;
  return static_cast<detail::RecordedServer&>(playhead_.playback().state()).find(number);
}

const detail::RecordedServer::Client* Cursor::viewer(std::uint64_t number) {
  static const detail::RecordedServer::Client absent;
  if (number == 0 || recording_.is_clients()) return nullptr;
  return client(number) != nullptr ? client(number) : &absent;
}

void Cursor::describe(detail::RowRef row, detail::Json& object) {
  const detail::ComponentType& type = replica().type(row);
  const std::string bytes = encode_row(type, replica().view(row));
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
  return items_.emplace_back(Item{kind, replica().info(row).entity, replica().type(row).id, row.place});
}

void Cursor::add_item_with_value(Item::Kind kind, detail::RowRef row) {
  add_item(kind, row).bytes = encode_row(replica().type(row), replica().view(row));
}

void add_value(detail::Json& object, std::string_view key, Result<detail::Json> value) {
  object[value ? key : "error"] = value ? std::move(*value) : detail::Json(value.error().message);
}

}  // namespace mayfly::tool
