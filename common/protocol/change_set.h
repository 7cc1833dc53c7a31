#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mayfly/core/authority.h"
#include "mayfly/core/connection.h"
#include "mayfly/core/removal_reason.h"
#include "mayfly/core/result.h"
#include "mayfly/wire.pb.h"
#include "pending_requests.h"
#include "replica.h"
#include "row_updates.h"

namespace mayfly::detail {

/// The changes that one tick, datagram or seek made to a replica. This is the protocol layer's only output.
///
/// It holds no values: read those from `replica`, which is already up to date. Removed rows and entities stay readable
/// until the handler returns. The members are declared in the order in which they take effect.
struct ChangeSet {
  struct AddedEntity {
    std::uint64_t id;
    std::uint32_t slot;
  };

  /// The changes to one component's rows. `removed` and `added` hold places.
  struct TableDelta {
    std::uint32_t table = 0;
    RowUpdates updated{};
    std::vector<std::uint32_t> removed{};
    std::vector<std::uint32_t> added{};
    /// As in wire::ComponentChanges, by ascending place.
    std::vector<std::pair<std::uint32_t, float>> longest_steps{};
  };

  struct AuthorityChange {
    RowRef row;
    Authority authority;
    /// Identifies the grant. It is 0 after a loss.
    std::uint64_t epoch;
  };

  /// The value to which a row that this client writes must be reset, because the server refused a write to it.
  struct Correction {
    RowRef row;
    RowView values;
  };

  struct RemovedEntity {
    std::uint64_t id;
    std::uint32_t slot;
    RemovalReason reason;
  };

  [[nodiscard]] const auto& events() const { return message->events(); }
  /// Commands that this client is to handle.
  [[nodiscard]] const auto& requests() const { return message->requests(); }
  [[nodiscard]] const auto& refusals() const { return message->refusals(); }
  [[nodiscard]] const RowList& rows_of(const RemovedEntity& entity) const { return replica->record(entity.slot).rows; }

  Replica* replica = nullptr;
  std::uint64_t tick = 0;
  /// A datagram holds only updates, and its tick may be out of order.
  bool from_datagram = false;

  std::vector<AddedEntity> added_entities;
  std::vector<const TableDelta*> tables;
  std::vector<AuthorityChange> authority_changes;
  std::vector<Correction> corrections;
  /// The source of events(), requests() and refusals().
  const wire::Tick* message = &wire::Tick::default_instance();
  /// Only responses to requests that were still pending.
  std::vector<CommandResult> responses;
  std::vector<RemovedEntity> removed_entities;
  /// Set if the server has changed this client's attributes.
  std::optional<Identity> identity;
  /// Set once per connection, when the client has received the whole initial state.
  bool synchronized = false;
};

/// Consumes a ChangeSet, which is valid only during the call. An error rejects the tick and ends the connection.
using ChangeHandler = std::function<Result<>(const ChangeSet&)>;

}  // namespace mayfly::detail
