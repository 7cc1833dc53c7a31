#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "fog.h"
#include "peers/room_peer.h"
#include "peers/ties.h"
#include "protocol/journal.h"
#include "typed_rows.h"

namespace mayfly::detail {

/// Decides what a peer may read, write and call, from the current Access components. The server's own world may do
/// anything.
class AccessControl {
 public:
  AccessControl(Journal& journal, const Ties& ties, const Hierarchy& hierarchy, const Fog& fog)
      : journal_(journal), ties_(ties), hierarchy_(hierarchy), fog_(fog), rows_(journal) {}

  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] const Fog& fog() const { return fog_; }

  [[nodiscard]] bool empty() const { return rows_.empty() && !hierarchy_.may_await_parents(); }
  /// Parses the Access components touched in this tick. Queries are then thread-safe until the next touch.
  void refresh() const;

  /// Null for an entity with no Access. The pointer changes if and only if the rules do.
  [[nodiscard]] const std::shared_ptr<const Access>& access_of(std::uint32_t slot) const;
  [[nodiscard]] const ComponentAccess* rules_for(std::uint32_t slot, std::uint32_t component) const;

  /// The peer must also be allowed to see the ancestors from which the entity inherits access.
  [[nodiscard]] bool may_see(const RoomPeer& peer, std::uint32_t slot) const;
  /// Appends the read rules of those ancestors.
  void list_inherited_rules(std::uint32_t slot, std::vector<Rule>& rules) const;
  /// Assumes that may_see() is true.
  [[nodiscard]] bool may_read(const RoomPeer& peer, std::uint32_t slot, std::uint32_t component) const;
  [[nodiscard]] bool may_read(const RoomPeer& peer, RowRef row) const;
  /// Whether every client may read the component, whatever its identity.
  [[nodiscard]] bool is_public(std::uint32_t slot, std::uint32_t component) const;
  /// Whether the peer could read the row if it were the row's writer.
  [[nodiscard]] bool may_read_as_writer(const RoomPeer& peer, RowRef row) const;
  [[nodiscard]] bool may_write(const RoomPeer& peer, RowRef row) const;
  /// Why the peer may not name this entity as a parent; empty if it may. A child would show where its parent is, and a
  /// client sees the family of whatever it writes.
  [[nodiscard]] std::string find_parent_fault(const RoomPeer& peer, EntityId parent) const;
  /// `row` is empty for a server command.
  [[nodiscard]] bool may_call(const RoomPeer& peer, std::optional<RowRef> row, std::uint32_t command) const;

  void set_callers(std::uint32_t server_command, Rule rule) { server_commands_[server_command] = std::move(rule); }

 private:
  struct Parsed {
    Journal::Stamp stamp = 0;
    std::shared_ptr<const Access> access;
  };

  const std::shared_ptr<const Access>& parse(std::uint32_t slot) const;
  [[nodiscard]] bool passes_read_rules(const RoomPeer& peer, std::uint32_t slot) const;
  /// Whether an ancestor's rules are unknown, since it may be on another server.
  [[nodiscard]] bool awaits_rules(std::uint32_t slot) const;

  Journal& journal_;
  const Ties& ties_;
  const Hierarchy& hierarchy_;
  const Fog& fog_;
  TypedRows<Access> rows_;
  /// By slot.
  mutable std::vector<Parsed> parsed_;
  const std::shared_ptr<const Access> none_;
  std::map<std::uint32_t, Rule> server_commands_;
};

}  // namespace mayfly::detail
