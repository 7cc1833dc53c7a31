// The part of ClientReplicationState that runs for every changed row that a client has.
#include <algorithm>
#include <utility>

#include "client_replication_state.h"
#include "mayfly/core/compiler.h"
#include "mayfly/core/prefetch.h"

namespace mayfly::detail {

void ClientReplicationState::prefetch_rows(const TickChanges& changes) const {
  constexpr std::size_t most_bytes = 1536;
  for (const RowIndexMap& row_map : row_maps_) {
    if (row_map.shared() != nullptr || changes.table(row_map.table()).rows().empty()) continue;
    prefetch(row_map.sent_rows().data(), std::min(row_map.sent_rows().size_bytes(), most_bytes));
  }
}

void ClientReplicationState::take_changes(bool defer, TickEncoder& encoder) {
  for (RowIndexMap& sent_rows : row_maps_) {
    const std::uint32_t table = sent_rows.table();
    if (context_.changes.table(table).rows().empty() || sent_rows.row_count() == 0) continue;
    const PublicTable* const shared = sent_rows.shared();
    if (uses_datagrams(table)) {
      take_latest_changes(sent_rows, defer, encoder.chain(table), encoder);
    } else if (shared != nullptr && shared->lasting_count() == sent_rows.row_count() && was_up_to_date_ && !defer) {
      encoder.share_chain(table, context_.public_rows.chain(table, encoder));
    } else {
      take_reliable_changes(sent_rows, defer, encoder);
    }
  }
  if (datagram_rows_) resend_rows_at_rest();
}

template <class TakePlain, class TakeOther>
bool ClientReplicationState::each_change(RowIndexMap& row_map, TakePlain take_plain, TakeOther take_other) {
  const TableChanges& changes = context_.changes.table(row_map.table());
  const std::span<const SentRow> sent_rows = row_map.sent_rows();
  // Iterate over whichever side is cheaper. A hash look-up costs about as much as scanning this many rows.
  constexpr std::size_t rows_per_lookup = 8;
  if (sent_rows.size() > changes.rows().size() * (row_map.shared() != nullptr ? 1 : rows_per_lookup)) {
    for (std::uint32_t change = 0; change < changes.rows().size(); ++change) {
      const std::uint32_t client_place = row_map.find(changes.rows()[change].place);
      if (client_place == RowIndexMap::none) continue;
      const SentRow sent_row = sent_rows[client_place];
      is_plain(sent_row) ? take_plain(client_place, change, sent_row.place)
                         : take_other(BlockRow{client_place, change});
    }
    return false;
  }
  const std::uint32_t* const by_place = changes.by_place();
  for (std::size_t client_place = 0; client_place < sent_rows.size(); ++client_place) {
    const SentRow sent_row = sent_rows[client_place];
    const std::uint32_t change = by_place[sent_row.place];
    if (change == TableChanges::unchanged) continue;
    if (is_plain(sent_row)) [[likely]] {
      take_plain(static_cast<std::uint32_t>(client_place), change, sent_row.place);
    } else if (!sent_row.is_vacant) {
      take_other(BlockRow{static_cast<std::uint32_t>(client_place), change});
    }
  }
  return true;
}

MAYFLY_FLATTEN void ClientReplicationState::take_reliable_changes(RowIndexMap& row_map, bool defer,
                                                                  TickEncoder& encoder) {
  BulkVector<BlockRow>& chain = encoder.chain(row_map.table());
  chain.resize(row_map.row_count());
  BlockRow* next = chain.data();
  const auto take = [&](BlockRow row) {
    row_map.sent_rows()[row.place].is_due(defer) ? void(*next++ = row) : miss(row_map, row);
  };
  const bool is_sorted = defer ? each_change(
                                     row_map,
                                     [&](std::uint32_t place, std::uint32_t change, std::uint32_t /*server_place*/) {
                                       take({place, change});
                                     },
                                     take)
                               : each_change(
                                     row_map,
                                     [&](std::uint32_t place, std::uint32_t change, std::uint32_t /*server_place*/) {
                                       *next++ = {place, change};
                                     },
                                     take);
  chain.resize(static_cast<std::size_t>(next - chain.data()));
  if (is_sorted) encoder.note_sorted(row_map.table());
}

MAYFLY_FLATTEN void ClientReplicationState::take_latest_changes(RowIndexMap& row_map, bool defer,
                                                                BulkVector<BlockRow>& chain, TickEncoder& encoder) {
  DatagramRowState::TableState& lane = datagram_rows_->table(row_map.table(), row_map.sent_rows().size());
  std::vector<DatagramRow>& outgoing = datagram_rows_->changed_rows(row_map.table());
  const LaneStatus status = datagram_rows_->status();
  const bool takes_plain_rows = !defer && (status == LaneStatus::Open || status == LaneStatus::NeedsWholeRows) &&
                                always_fits_in_datagram(replica_.table(row_map.table()).type());
  const auto take = [&](BlockRow row) { take_latest_change(row_map, row, defer, chain, encoder); };
  each_change(
      row_map,
      [&](std::uint32_t place, std::uint32_t change, std::uint32_t server_place) {
        if (!takes_plain_rows || !lane.queue(place, server_place, outgoing)) take({place, change});
      },
      take);
  // The datagram may be lost, so these changes still count as missing when their system responds.
  const TableChanges& changes = context_.changes.table(row_map.table());
  if (const std::span<const Authors> authors = changes.authors(); !authors.empty()) {
    for (const DatagramRow& row : outgoing)
      row_map.deferral(row.place).authors |= authors[changes.change_at(row.server_place)];
  }
}

MAYFLY_NOINLINE void ClientReplicationState::take_latest_change(RowIndexMap& row_map, BlockRow row, bool defer,
                                                                BulkVector<BlockRow>& chain, TickEncoder& encoder) {
  SentRow& sent_row = row_map.sent_rows()[row.place];
  const RowRef own{row_map.table(), row.place};
  const bool takes_lane = !sent_row.held && datagram_rows_->accepts(own, {own.table, sent_row.place});
  // Merged movement goes through the backlog, which tells the client what it stands for.
  const bool is_merged = sent_row.capped || (sent_row.missed != 0 && row_map.deferral(row.place).total_distance > 0);
  if (takes_lane && !defer && !is_merged && datagram_rows_->status() != LaneStatus::Congested) {
    datagram_rows_->table(own.table, 0).queue(row.place, sent_row.place, datagram_rows_->changed_rows(own.table));
    if (sent_row.missed != 0) catch_up(row_map, row.place, encoder);
  } else if (!takes_lane && sent_row.is_due(defer) && !datagram_rows_->is_unconfirmed(own)) {
    datagram_rows_->fence(own);
    chain.push_back(row);
  } else {
    miss(row_map, row);
  }
}

void ClientReplicationState::resend_rows_at_rest() {
  datagram_rows_->resend_rows_at_rest([&](RowRef own) {
    const std::span<SentRow> sent_rows = row_map(own.table).sent_rows();
    if (own.place >= sent_rows.size() || sent_rows[own.place].is_vacant) return true;
    SentRow& sent_row = sent_rows[own.place];
    // A change that is waiting for the budget or a rate cap means that the row is still changing.
    if (sent_row.missed != 0) return false;
    sent_row.missed = 2;
    const std::uint32_t slot = replica_.info({own.table, sent_row.place}).slot;
    add_to_backlog(slot, entries_.at(slot));
    return true;
  });
}

MAYFLY_NOINLINE void ClientReplicationState::miss(RowIndexMap& row_map, BlockRow row) {
  const TableChanges& changes = context_.changes.table(row_map.table());
  RowIndexMap::Deferral& deferral = row_map.deferral(row.place);
  if (!changes.authors().empty()) deferral.authors |= changes.authors()[row.change];
  if (deferral.outdated_at == 0) {
    deferral.outdated_at = context_.tick - 1;
    newly_outdated_.push_back({row_map.table(), row.place});
  }

  SentRow& sent_row = row_map.sent_rows()[row.place];
  if ((sent_row.capped || has_budget_) && context_.step_lengths.can_move(row_map.table())) {
    const float step = context_.step_lengths.of(row_map.table())[row.change];
    deferral.total_distance += step;
    deferral.longest_step = std::max(deferral.longest_step, step);
  }
  sent_row.missed_blobs = sent_row.missed_blobs || !changes.blobs_of(row.change).empty();
  const bool is_first = sent_row.missed == 0;
  sent_row.missed = is_first ? 1 : 2;
  if (!is_first) return;
  const std::uint32_t slot = replica_.info({row_map.table(), sent_row.place}).slot;
  add_to_backlog(slot, entries_.at(slot));
}

void ClientReplicationState::catch_up(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder) {
  SentRow& sent_row = row_map.sent_rows()[client_place];
  sent_row.missed = 0;
  sent_row.missed_blobs = false;
  RowIndexMap::Deferral& deferral = row_map.deferral(client_place);
  deferral.total_distance = deferral.longest_step = 0;
  if (sent_row.capped) deferral.due = context_.now + deferral.period;
  const std::uint64_t outdated_at = std::exchange(deferral.outdated_at, 0);
  if (encoder.log() != nullptr && outdated_at != 0 && outdated_at != context_.tick - 1)
    encoder.log()->caught_up.push_back({row_map.table(), sent_row.place});
}

}  // namespace mayfly::detail
