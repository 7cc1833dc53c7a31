#pragma once

#include <cstdint>
#include <vector>

#include "world_tables.h"

namespace mayfly::detail {

struct RecoveryOrder {
  ServerId server;
  std::uint64_t epoch;
  CellGrid grid;
  /// Entities of dead servers that are tied to this server's clients, which it takes wherever they are.
  std::vector<std::uint64_t> tied;
  /// Higher than in any earlier order.
  std::uint64_t attempt;
};

/// Takes the stored entities and the scenery that dead servers have left in this server's cells. They are written as
/// Transfers from the server to itself, so none is lost if the answer to the commit is. Call it within a transaction.
/// Throws StoreError.
void recover_entities(StoreTables& tables, const StoreQueue& store, const SchemaModel& model,
                      const RecoveryOrder& order);

}  // namespace mayfly::detail
