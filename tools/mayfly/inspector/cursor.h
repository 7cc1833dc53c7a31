#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "capture/recorded_server.h"
#include "entity_summaries.h"
#include "item.h"
#include "recording.h"

namespace mayfly::tool {

/// The world after one tick, and what that tick did to it.
class Cursor {
 public:
  explicit Cursor(const Recording& recording) : recording_(recording), playhead_(recording) {}

  /// Throws CaptureError, after which only this may be called.
  void go_to(std::uint64_t tick);

  [[nodiscard]] const Recording& recording() const { return recording_; }
  [[nodiscard]] std::uint64_t tick() const { return *tick_; }
  [[nodiscard]] detail::Replica& replica() { return playhead_.replica(); }
  [[nodiscard]] const EntitySummaries& summaries();
  /// In the order in which they happened.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  /// Null unless this is a server's capture, and that client is connected.
  [[nodiscard]] const detail::RecordedServer::Client* client(std::uint64_t number);
  /// Whose view to show, which is empty while it is not connected. Null is the whole world.
  [[nodiscard]] const detail::RecordedServer::Client* viewer(std::uint64_t number);

  /// Sets "value", or "error" for one that has no form in JSON, and "before" if this tick has changed it.
  void describe(detail::RowRef row, detail::Json& object);

 private:
  void add_changes(const detail::ChangeSet& changes);
  Item& add_item(Item::Kind kind, detail::RowRef row);
  /// With the row's value, since the row may be gone by the end of the tick.
  void add_item_with_value(Item::Kind kind, detail::RowRef row);

  const Recording& recording_;
  Playhead playhead_;
  std::optional<std::uint64_t> tick_;
  std::vector<detail::Table> tables_before_;
  std::vector<Item> items_;
  std::optional<EntitySummaries> summaries_;
};

/// Adds `value` under that key, or else its "error".
void add_value(detail::Json& object, std::string_view key, Result<detail::Json> value);

}  // namespace mayfly::tool
