#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "mayfly/standard.mayfly.h"
#include "protocol/journal.h"
#include "typed_rows.h"

namespace mayfly::detail {

/// Indexes the loaded entities by their Persistent key, as of the last update().
class KeyIndex {
 public:
  /// Called when the entity in `slot` is no longer indexed under `key`, because it was removed or lost the key.
  using OnDeparture = std::function<void(const std::string& key, std::uint32_t slot)>;

  KeyIndex(Journal& journal, OnDeparture on_departure)
      : journal_(journal), rows_(journal), on_departure_(std::move(on_departure)) {}

  /// Re-indexes the entities touched since the last call.
  void update();
  void update(std::uint32_t slot);
  void end_tick() { has_seen_key_ = false; }

  /// The entity's current key, read from the replica and not the index. Empty if it has none.
  [[nodiscard]] std::string key_of(std::uint32_t slot) const { return rows_.read(slot).value_or(Persistent{}).key; }
  /// The oldest of this server's own entities with this key.
  [[nodiscard]] std::optional<std::uint64_t> find(const std::string& key) const;
  /// True if no row has a key, including the rows removed in this tick.
  [[nodiscard]] bool empty() const { return by_slot_.empty() && !has_seen_key_; }

 private:
  using Entries = std::set<std::pair<std::string, std::uint64_t>>;

  Journal& journal_;
  TypedRows<Persistent> rows_;
  OnDeparture on_departure_;
  Entries entries_;
  std::unordered_map<std::uint32_t, Entries::iterator> by_slot_;
  Journal::Stamp updated_ = 0;
  bool has_seen_key_ = false;
};

/// Whether the entity has a Persistent with a key, or had one that was removed in this tick.
bool shows_key(const Journal& journal, std::uint32_t slot);

}  // namespace mayfly::detail
