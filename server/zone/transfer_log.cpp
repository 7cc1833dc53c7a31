#include "transfer_log.h"

#include <utility>

namespace mayfly::detail {

void TransferLog::note_kept_detail(const zone::Transfer& transfer) {
  waiting_.kept.with_unknown_fields.insert(transfer.with_unknown_fields().begin(),
                                           transfer.with_unknown_fields().end());
  waiting_.kept.with_finer_values.insert(transfer.with_finer_values().begin(), transfer.with_finer_values().end());
}

void TransferLog::after_gathering() {
  if (hooks_.after_gathering) hooks_.after_gathering();
}

bool TransferLog::has_work() const {
  return !waiting_.transfers.empty() || waiting_.scenery || !waiting_.destroyed_scenery.empty() ||
         !waiting_.arrived.empty() || !waiting_.kept.with_unknown_fields.empty() ||
         !waiting_.kept.with_finer_values.empty();
}

void TransferLog::committed() {
  for (Outgoing& outgoing : std::exchange(running_, {}).transfers) {
    if (hooks_.on_committed) hooks_.on_committed(outgoing);
  }
}

void TransferLog::lease_lost() {
  if (hooks_.on_lease_lost) hooks_.on_lease_lost();
}

void TransferLog::write_before(StoreTables& tables, BatchWriter& writer) {
  for (const std::uint64_t id : running_.arrived)
    tables.database().run("UPDATE entities SET holder = ? WHERE id = ?", epoch_, writer.stored_id_of(id));
  writer.kept_detail().with_unknown_fields.merge(running_.kept.with_unknown_fields);
  writer.kept_detail().with_finer_values.merge(running_.kept.with_finer_values);
}

void TransferLog::write_after(StoreTables& tables, BatchWriter& writer) {
  Database& database = tables.database();
  if (running_.scenery) {
    for (const auto& [id, values] : *running_.scenery) {
      database.run("INSERT INTO world_scenery VALUES (?, ?, ?, ?, ?)", id, writer.stored_id_of(id), writer.name_of(id),
                   epoch_, mayfly::encode(values).value());
    }
    database.run("UPDATE world SET is_set_up = 1");
  }
  for (const std::uint64_t id : running_.destroyed_scenery) database.run("DELETE FROM world_scenery WHERE id = ?", id);

  const KeptDetail& kept = writer.kept_detail();
  for (auto& [receiver, epoch, transfer] : running_.transfers) {
    for (const zone::Arrival& arrival : transfer.arrivals()) {
      const std::uint64_t id = arrival.state().id();
      if (arrival.is_stored())
        database.run("UPDATE entities SET holder = ? WHERE id = ?", in_transit_to(epoch), writer.stored_id_of(id));
      if (arrival.is_scenery()) database.run("UPDATE world_scenery SET holder = ? WHERE id = ?", epoch, id);
    }
    transfer.mutable_with_unknown_fields()->Assign(kept.with_unknown_fields.begin(), kept.with_unknown_fields.end());
    transfer.mutable_with_finer_values()->Assign(kept.with_finer_values.begin(), kept.with_finer_values.end());
    WorldTables(tables, store_).add_transfer(server_, receiver, transfer);
  }
}

}  // namespace mayfly::detail
