#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "entity_summaries.h"
#include "item.h"
#include "playhead.h"

namespace mayfly::tool {

/// The world after one tick, and that tick's changes as the server made them or as one client was sent them.
class Cursor {
 public:
  explicit Cursor(const Recording& recording) : recording_(recording), playhead_(recording) {}

  /// `client` is as for Playhead. Throws CaptureError. After a failure, call only go_to().
  void go_to(std::uint64_t tick, std::uint64_t client);

  [[nodiscard]] const Recording& recording() const { return recording_; }
  [[nodiscard]] std::uint64_t tick() const { return *tick_; }
  // As in Playhead.
  [[nodiscard]] std::uint64_t client() const { return playhead_.client(); }
  [[nodiscard]] detail::Replica& world() { return playhead_.world(); }
  [[nodiscard]] detail::Replica& shown() { return playhead_.shown(); }
  [[nodiscard]] const detail::RecordedServer::Client* find_client(std::uint64_t number) {
    return playhead_.find_client(number);
  }

  /// Of the whole world.
  [[nodiscard]] const EntitySummaries& summaries();
  /// In chronological order, as add_items() picks them for the client.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  /// Sets "value" for a row of shown(), or "error" if JSON cannot express the value. Also sets "before" if this tick
  /// changed the row.
  void describe(detail::RowRef row, detail::Json& object);
  /// The same for an update, whose row may have been removed later in the tick.
  void describe(const Item& update, detail::Json& object);

 private:
  void add_changes(const detail::ChangeSet& changes);
  Item& add_item(Item::Kind kind, detail::RowRef row);
  /// Also stores the row's value, since the row may be removed by the end of the tick.
  void add_item_with_value(Item::Kind kind, detail::RowRef row);
  void describe(detail::RowRef row, const std::string& bytes, detail::Json& object);

  const Recording& recording_;
  Playhead playhead_;
  std::optional<std::uint64_t> tick_;
  std::vector<detail::Table> tables_before_;
  std::vector<Item> items_;
  std::optional<EntitySummaries> summaries_;
};

}  // namespace mayfly::tool
