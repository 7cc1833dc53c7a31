#include "cursor.h"

#include <algorithm>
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
  while (const capture::Record* record = playhead_.play_up_to(tick, this)) {
    if (playhead_.tick() == tick && !add_items(*record, playback.state().scenery()->tick(), items_))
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
  if (Result<detail::Json> old = recording_.codec().write(type, old_bytes)) object.add("before", std::move(*old));
}

void Cursor::entity_added(std::uint64_t entity) { items_.push_back({Item::Kind::EntityAdded, entity}); }

bool Cursor::row_added(detail::RowRef row) {
  // With its value, since the row may be gone by the end of the tick.
  note(Item::Kind::ComponentAdded, row).bytes = encode_row(replica().type(row), replica().view(row));
  return true;
}

bool Cursor::row_changed(detail::RowRef row, detail::Leaves leaves) {
  if (!leaves.empty()) note(Item::Kind::ReceivedUpdates, row);
  return true;
}

void Cursor::row_removed(detail::RowRef row) {
  note(Item::Kind::ComponentRemoved, row).bytes = encode_row(replica().type(row), replica().view(row));
}

void Cursor::entity_removed(std::uint64_t entity, std::span<const detail::RowRef> rows, RemovalReason reason) {
  for (const detail::RowRef row : rows) row_removed(row);
  items_.push_back({.kind = Item::Kind::EntityRemoved, .entity = entity, .code = static_cast<std::uint32_t>(reason)});
}

Item& Cursor::note(Item::Kind kind, detail::RowRef row) {
  return items_.emplace_back(Item{kind, replica().info(row).entity, replica().type(row).id, row.place});
}

void add_value(detail::Json& object, std::string_view key, Result<detail::Json> value) {
  value ? object.add(key, std::move(*value)) : object.add("error", detail::Json::string(value.error().message));
}

}  // namespace mayfly::tool
