#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "capture/recorded_server.h"
#include "entity_summaries.h"
#include "item.h"
#include "recording.h"

namespace mayfly::tool {

/// The world after one tick, and that tick's changes.
class Cursor {
 public:
  explicit Cursor(const Recording& recording) : recording_(recording), playhead_(recording) {}

  /// Throws CaptureError. After a failure, call only go_to().
  void go_to(std::uint64_t tick);

  [[nodiscard]] const Recording& recording() const { return recording_; }
  [[nodiscard]] std::uint64_t tick() const { return *tick_; }
  [[nodiscard]] detail::Replica& replica() { return playhead_.replica(); }
  [[nodiscard]] const EntitySummaries& summaries();
  /// In chronological order.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  /// Null unless this is a server's capture and the client is connected.
  [[nodiscard]] const detail::RecordedServer::Client* client(std::uint64_t number);
  /// The client whose view is shown. A disconnected client sees nothing. Null means the whole world.
  [[nodiscard]] const detail::RecordedServer::Client* viewer(std::uint64_t number);

  /// Sets "value", or "error" if JSON cannot express the value. Also sets "before" if this tick changed the row.
  void describe(detail::RowRef row, detail::Json& object);

 private:
  void add_changes(const detail::ChangeSet& changes);
  Item& add_item(Item::Kind kind, detail::RowRef row);
  /// Also stores the row's value, since the row may be removed by the end of the tick.
  void add_item_with_value(Item::Kind kind, detail::RowRef row);

  const Recording& recording_;
  Playhead playhead_;
  std::optional<std::uint64_t> tick_;
  std::vector<detail::Table> tables_before_;
  std::vector<Item> items_;
  std::optional<EntitySummaries> summaries_;
};

/// Sets `key` to `value`, or sets "error" if `value` is an error.
void add_value(detail::Json& object, std::string_view key, Result<detail::Json> value);

}  // namespace mayfly::tool
