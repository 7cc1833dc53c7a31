#include "client_replication_state.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mayfly::detail {

void ClientReplicationState::assume_whole_world() {
  const Journal& journal = context_.journal;
  entries_.reserve(replica_.slot_count());
  for (std::uint32_t slot = 0; slot < replica_.slot_count(); ++slot) {
    if (replica_.record(slot).id == 0 || journal.is_new(slot)) continue;
    entries_[slot].sent = true;
    journal.each_row(slot, [&](RowRef row) {
      if (journal.added(row)) return;
      row_map(row.table).take(row.place);
      configure(row, row.place, Duration::zero());
    });
  }
}

void ClientReplicationState::use_client_places() {
  if (!std::exchange(uses_server_places_, false)) return;
  for (auto& [table, row_map] : row_maps_) row_map.use_client_places();
}

void ClientReplicationState::list_known(std::vector<std::uint32_t>& slots) const {
  for (const auto& [slot, entry] : entries_) slots.push_back(slot);
}

TickEncoder::ViewChanges ClientReplicationState::contents() const {
  TickEncoder::ViewChanges contents;
  for (const auto& [slot, entry] : entries_) {
    if (entry.sent) contents.entered.push_back(replica_.record(slot).id);
  }
  for (const auto& [table, row_map] : row_maps_) {
    for (const SentRow& sent_row : row_map.sent_rows()) {
      if (sent_row.place != SentRow::vacant) contents.shown.push_back({table, sent_row.place});
    }
  }
  return contents;
}

void ClientReplicationState::begin_tick(bool has_datagrams) {
  if (has_datagrams && !datagram_rows_) datagram_rows_.emplace(replica_, context_.tick);
  if (datagram_rows_) datagram_rows_->begin_tick(context_.tick, has_datagrams);
}

void ClientReplicationState::consider(std::uint32_t slot, TickEncoder& encoder) {
  auto known = entries_.find(slot);
  const std::optional<InterestFilter::Match> match =
      filter_.match(slot, known != entries_.end() ? known->second.margins : 0);
  if (!match) {
    if (known != entries_.end()) drop(slot, /*departed=*/true, encoder);
    return;
  }
  if (known == entries_.end()) {
    known = entries_.try_emplace(slot, Entry{.counted = counting_}).first;
    counted_arrivals_ += counting_ ? 1 : 0;
  }
  Entry& entry = known.value();
  entry.weight = static_cast<float>(match->weight());
  entry.margins = match->margins();
  if (entry.sent) context_.journal.each_row(slot, [&](RowRef row) { consider_row(row, entry, *match, encoder); });
  if (!entry.sent || entry.lacks_rows) add_to_backlog(slot, entry);
  if (replica_.record(slot).detached) deleted_slots_.push_back(slot);
}

void ClientReplicationState::consider_row(RowRef row, Entry& entry, const InterestFilter::Match& match,
                                          TickEncoder& encoder) {
  const std::optional<Duration> period = match.period_of(replica_.type(row).id);
  RowIndexMap& sent_rows = row_map(row.table);
  const std::uint32_t client_place = sent_rows.find(row.place);
  if (client_place == RowIndexMap::none) {
    entry.lacks_rows = entry.lacks_rows || (period && !context_.journal.removed(row));
  } else if (!period) {
    encoder.remove_row(row, client_place);
    sent_rows.release(client_place);
    shrunk_row_maps_.push_back(&sent_rows);
  } else if (context_.journal.removed(row)) {
    removed_rows_.push_back(row);
  } else {
    configure(row, client_place, *period);
  }
}

void ClientReplicationState::configure(RowRef row, std::uint32_t client_place, Duration period) {
  RowIndexMap& sent_rows = row_map(row.table);
  SentRow& sent_row = sent_rows.sent_rows()[client_place];
  sent_row.held = replica_.info(row).writer == filter_.client().id();
  const bool was_capped = std::exchange(sent_row.capped, period != Duration::zero());
  if (!sent_row.capped) return;
  RowIndexMap::Cap& cap = sent_rows.cap(client_place);
  cap = {period, (was_capped ? cap.due - cap.period : context_.now) + period};
}

void ClientReplicationState::drop(std::uint32_t slot, bool departed, TickEncoder& encoder) {
  const Entry entry = entries_.at(slot);
  entries_.erase(slot);
  counted_arrivals_ -= entry.counted ? 1 : 0;
  if (!entry.sent) return;
  context_.journal.each_row(slot, [&](RowRef row) {
    RowIndexMap& sent_rows = row_map(row.table);
    if (const std::uint32_t client_place = sent_rows.find(row.place); client_place != RowIndexMap::none) {
      sent_rows.release(client_place);
      shrunk_row_maps_.push_back(&sent_rows);
    }
  });
  const std::uint64_t id = replica_.record(slot).id;
  departed ? encoder.depart_entity(id) : encoder.delete_entity(id, context_.journal.is_unloaded(slot));
}

void ClientReplicationState::take_changes(bool defer, TickEncoder& encoder) {
  for (const std::uint32_t table : context_.journal.changed_tables()) {
    const auto found = row_maps_.find(table);
    if (context_.changes.table(table).rows().empty() || found == row_maps_.end()) continue;
    uses_datagrams(table) ? take_latest_changes(table, found->second, defer, encoder.chain(table))
                          : take_changes(table, found->second, defer, encoder.chain(table));
  }
  if (datagram_rows_) resend_unconfirmed(/*all=*/false);
}

template <class Take>
void ClientReplicationState::each_change(std::uint32_t table, RowIndexMap& row_map, Take take) {
  const TableChanges& changes = context_.changes.table(table);
  const std::span<SentRow> sent_rows = row_map.sent_rows();
  // Iterate over whichever side is cheaper. A hash look-up costs about as much as scanning this many rows.
  constexpr std::size_t rows_per_lookup = 8;
  if (sent_rows.size() <= changes.rows().size() * (row_map.uses_server_places() ? 1 : rows_per_lookup)) {
    for (std::uint32_t client_place = 0; client_place < sent_rows.size(); ++client_place) {
      const std::uint32_t change = changes.change_at(sent_rows[client_place].place);
      if (change != TableChanges::unchanged) take(sent_rows[client_place], client_place, change);
    }
  } else {
    for (std::uint32_t change = 0; change < changes.rows().size(); ++change) {
      const std::uint32_t client_place = row_map.find(changes.rows()[change].place);
      if (client_place != RowIndexMap::none) take(sent_rows[client_place], client_place, change);
    }
  }
}

[[gnu::flatten]] void ClientReplicationState::take_changes(std::uint32_t table, RowIndexMap& row_map, bool defer,
                                                           std::vector<BlockRow>& chain) {
  const std::size_t size_before = chain.size();
  chain.resize(size_before + std::min(row_map.sent_rows().size(), context_.changes.table(table).rows().size()));
  BlockRow* next = chain.data() + size_before;
  each_change(table, row_map, [&](SentRow& sent_row, std::uint32_t client_place, std::uint32_t change) {
    if (sent_row.is_due(defer)) [[likely]] {
      *next++ = {client_place, change};
    } else {
      miss({table, sent_row.place}, sent_row, change);
    }
  });
  chain.resize(static_cast<std::size_t>(next - chain.data()));
}

void ClientReplicationState::take_latest_changes(std::uint32_t table, RowIndexMap& row_map, bool defer,
                                                 std::vector<BlockRow>& chain) {
  each_change(table, row_map, [&](SentRow& sent_row, std::uint32_t client_place, std::uint32_t change) {
    const RowRef own{table, client_place};
    if (sent_row.is_due(defer) && !sent_row.held && datagram_rows_->try_send(own, {table, sent_row.place})) return;
    if (sent_row.is_due(defer) && !datagram_rows_->is_unconfirmed(own)) {
      datagram_rows_->fence(own);
      chain.push_back({client_place, change});
    } else {
      miss({table, sent_row.place}, sent_row, change);
    }
  });
}

void ClientReplicationState::resend_unconfirmed(bool all) {
  datagram_rows_->resend_unconfirmed(context_.now, all, [&](RowRef own) {
    const std::span<SentRow> sent_rows = row_map(own.table).sent_rows();
    if (own.place >= sent_rows.size() || sent_rows[own.place].place == SentRow::vacant) return true;
    SentRow& sent_row = sent_rows[own.place];
    // A change that is waiting for the budget or a rate cap means that the row is still changing.
    if (sent_row.missed != 0) return all;
    sent_row.missed = 2;
    const std::uint32_t slot = replica_.info({own.table, sent_row.place}).slot;
    add_to_backlog(slot, entries_.at(slot));
    return true;
  });
}

[[gnu::noinline]] void ClientReplicationState::miss(RowRef row, SentRow& sent_row, std::uint32_t change) {
  sent_row.missed_blobs = sent_row.missed_blobs || !context_.changes.table(row.table).blobs_of(change).empty();
  if (std::exchange(sent_row.missed, sent_row.missed == 0 ? 1 : 2) != 0) return;
  const std::uint32_t slot = replica_.info(row).slot;
  add_to_backlog(slot, entries_.at(slot));
}

void ClientReplicationState::add_to_backlog(std::uint32_t slot, Entry& entry) {
  if (entry.ticket == 0) backlog_.push_back({slot, entry.ticket = ++last_ticket_, 0, round_});
}

ClientReplicationState::Entry* ClientReplicationState::entry_of(const BacklogItem& item) {
  const auto found = entries_.find(item.slot);
  return found != entries_.end() && found->second.ticket == item.ticket ? &found.value() : nullptr;
}

void ClientReplicationState::flush_entity(std::uint32_t slot, TickEncoder& encoder) {
  Entry& entry = entries_.at(slot);
  bool is_owed = entry.ticket != 0;
  for (const RowRef row : datagram_rows_ ? std::span(replica_.record(slot).rows) : std::span<const RowRef>()) {
    const std::uint32_t client_place =
        uses_datagrams(row.table) ? row_map(row.table).find(row.place) : RowIndexMap::none;
    if (client_place == RowIndexMap::none) continue;
    datagram_rows_->fence({row.table, client_place});
    if (!datagram_rows_->is_unconfirmed({row.table, client_place})) continue;
    row_map(row.table).sent_rows()[client_place].missed = 2;
    is_owed = true;
  }
  if (is_owed) send(slot, entry, /*is_urgent=*/true, encoder);
}

void ClientReplicationState::flush_all(Journal::Stamp since, TickEncoder& encoder) {
  if (datagram_rows_) resend_unconfirmed(/*all=*/true);
  for (const BacklogItem& item : backlog_) {
    Entry* entry = entry_of(item);
    if (entry == nullptr || (!entry->sent && context_.journal.stamp_of(item.slot) <= since)) continue;
    send(item.slot, *entry, /*is_urgent=*/true, encoder);
  }
}

ClientReplicationState::BacklogResult ClientReplicationState::send_backlog(Quota quota, TickEncoder& encoder) {
  const auto is_void = [this](const BacklogItem& item) { return entry_of(item) == nullptr; };
  if (quota.bytes <= 0) {
    if (backlog_.size() > 2 * entries_.size()) std::erase_if(backlog_, is_void);
    return {0, backlog_.empty()};
  }
  if (quota.by_priority) rank_backlog();

  BacklogResult progress;
  auto kept = backlog_.begin();
  auto next = backlog_.begin();
  for (; next != backlog_.end() && std::cmp_less(progress.bytes, quota.bytes) && quota.entities > 0; ++next) {
    Entry* entry = entry_of(*next);
    if (entry == nullptr) continue;
    const SendResult result = send(next->slot, *entry, /*is_urgent=*/false, encoder);
    progress.bytes += result.size;
    quota.entities -= result.size != 0 ? 1 : 0;
    if (!result.complete) *kept++ = {next->slot, next->ticket, result.size != 0 ? 0 : next->priority, round_};
  }
  progress.is_complete = next == backlog_.end();
  backlog_.erase(kept, next);
  return progress;
}

// Ranking a huge backlog in every tick would make ticks late. So only the front is ranked, and its lower half moves to
// the back to make room for other items, which have gained priority while waiting.
void ClientReplicationState::rank_backlog() {
  constexpr std::ptrdiff_t most_ranked = 4096;
  const auto end = backlog_.begin() + std::min(std::ssize(backlog_), most_ranked);
  ++round_;
  for (auto item = backlog_.begin(); item != end; ++item) {
    const auto rounds = static_cast<double>(round_ - std::exchange(item->round, round_));
    const Entry* entry = entry_of(*item);
    // A stale item sorts first, so that it is dropped.
    item->priority += entry == nullptr
                          ? std::numeric_limits<double>::infinity()
                          : rounds * entry->weight / (1 + filter_.distance_to(item->slot) / context_.cell_size);
  }
  std::ranges::sort(backlog_.begin(), end, {},
                    [](const BacklogItem& item) { return std::pair(-item.priority, item.ticket); });
  if (std::ssize(backlog_) <= most_ranked) return;

  const std::vector<BacklogItem> losers(end - most_ranked / 2, end);
  backlog_.erase(end - most_ranked / 2, end);
  backlog_.insert(backlog_.end(), losers.begin(), losers.end());
}

ClientReplicationState::SendResult ClientReplicationState::send(std::uint32_t slot, Entry& entry, bool is_urgent,
                                                                TickEncoder& encoder) {
  SendResult result;
  if (entry.sent) {
    for (const RowRef row : replica_.record(slot).rows) {
      RowIndexMap& sent_rows = row_map(row.table);
      const std::uint32_t client_place = sent_rows.find(row.place);
      if (client_place == RowIndexMap::none || sent_rows.sent_rows()[client_place].missed == 0) continue;
      if (!is_urgent && sent_rows.sent_rows()[client_place].capped && context_.now < sent_rows.cap(client_place).due) {
        result.complete = false;
      } else {
        result.size += send_update(row, sent_rows, client_place, is_urgent, encoder);
      }
    }
  }
  if (!entry.sent || entry.lacks_rows) result.size += send_additions(slot, entry, encoder);
  if (result.complete) entry.ticket = 0;
  return result;
}

std::size_t ClientReplicationState::send_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder) {
  const EntityRecord& record = replica_.record(slot);
  std::size_t size = std::exchange(entry.sent, true) ? 0 : encoder.add_entity(record.id);
  counted_arrivals_ -= std::exchange(entry.counted, false) ? 1 : 0;
  entry.lacks_rows = false;

  const InterestFilter::Match match = filter_.match(slot, entry.margins).value();
  for (const RowRef row : record.rows) {
    const std::optional<Duration> period = match.period_of(replica_.type(row).id);
    RowIndexMap& sent_rows = row_map(row.table);
    if (!period || sent_rows.find(row.place) != RowIndexMap::none) continue;
    const std::uint32_t client_place = sent_rows.take(row.place);
    configure(row, client_place, *period);
    if (uses_datagrams(row.table)) datagram_rows_->add_row({row.table, client_place});
    size += encoder.add_row(row, client_place);
  }
  return size;
}

std::size_t ClientReplicationState::send_update(RowRef row, RowIndexMap& row_map, std::uint32_t client_place,
                                                bool is_urgent, TickEncoder& encoder) {
  SentRow& sent_row = row_map.sent_rows()[client_place];
  if (sent_row.capped) row_map.cap(client_place).due = context_.now + row_map.cap(client_place).period;
  const bool missed_blobs = std::exchange(sent_row.missed_blobs, false);
  const std::uint32_t change = context_.changes.table(row.table).change_at(row.place);
  // If the client missed only this tick's change, it can still use the shared delta.
  const bool is_on_chain = std::exchange(sent_row.missed, 0) == 1 && change != TableChanges::unchanged;
  if (const RowRef own{row.table, client_place}; uses_datagrams(row.table)) {
    if (const auto size = is_urgent || sent_row.held ? std::nullopt : datagram_rows_->try_send(own, row)) return *size;
    if (datagram_rows_->confirm(own)) return encoder.refresh_row(row, client_place, /*with_blobs=*/true);
    if (is_on_chain) datagram_rows_->fence(own);
  }
  if (!is_on_chain) return encoder.refresh_row(row, client_place, missed_blobs);
  encoder.chain(row.table).push_back({client_place, change});
  return encoder.chained_size(row.table, change);
}

void ClientReplicationState::end_tick(TickEncoder& encoder) {
  for (const RowRef row : removed_rows_) {
    RowIndexMap& sent_rows = row_map(row.table);
    const std::uint32_t client_place = sent_rows.find(row.place);
    if (client_place == RowIndexMap::none) continue;
    const bool is_unconfirmed = uses_datagrams(row.table) && datagram_rows_->is_unconfirmed({row.table, client_place});
    if (is_unconfirmed) datagram_rows_->fence({row.table, client_place});
    if (is_unconfirmed || sent_rows.sent_rows()[client_place].missed != 0)
      send_update(row, sent_rows, client_place, /*is_urgent=*/true, encoder);
    encoder.remove_row(row, client_place);
    sent_rows.release(client_place);
    shrunk_row_maps_.push_back(&sent_rows);
  }
  for (const std::uint32_t slot : deleted_slots_) {
    if (!knows(slot)) continue;
    if (entries_.at(slot).sent) flush_entity(slot, encoder);
    drop(slot, /*departed=*/false, encoder);
  }
  for (RowIndexMap* sent_rows : shrunk_row_maps_) sent_rows->end_tick();
  removed_rows_.clear();
  deleted_slots_.clear();
  shrunk_row_maps_.clear();
}

}  // namespace mayfly::detail
