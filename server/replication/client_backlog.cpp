// The part of ClientReplicationState that sends what has been deferred.
#include <algorithm>
#include <limits>
#include <utility>

#include "client_replication_state.h"

namespace mayfly::detail {

void ClientReplicationState::add_to_backlog(std::uint32_t slot, Entry& entry) {
  if (entry.ticket == 0) backlog_.push_back({slot, entry.ticket = ++last_ticket_, 0, round_});
}

ClientReplicationState::Entry* ClientReplicationState::entry_of(const BacklogItem& item) {
  Entry* const entry = entries_.find(item.slot);
  return entry != nullptr && entry->ticket == item.ticket ? entry : nullptr;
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

// Otherwise a client could be left with a child whose parent it lacks, or draw a rider where its old parent goes.
void ClientReplicationState::flush_new_links(TickEncoder& encoder) {
  const Hierarchy& hierarchy = context_.hierarchy();
  for (const std::uint32_t slot : hierarchy.relinked()) {
    if (const Entry* entry = entries_.find(slot); entry == nullptr || !entry->sent) continue;
    const std::optional<std::uint32_t> parent = hierarchy.parent_of(slot, Inherited::Any);
    if (parent && knows(*parent)) flush_entity(*parent, encoder);
    flush_entity(slot, encoder);
  }
}

void ClientReplicationState::flush_changes(const HandlerChanges& changes, TickEncoder& encoder) {
  const auto is_handlers = [&](RowIndexMap& sent_rows, std::uint32_t client_place) {
    if ((sent_rows.deferral(client_place).authors & changes.authors) == 0) return false;
    // Clients number their systems alike. A change of writer touches the entity.
    const RowInfo& info = replica_.info({sent_rows.table(), sent_rows.sent_rows()[client_place].place});
    return changes.handler == PeerId::Server || info.writer == changes.handler ||
           context_.journal.stamp_of(info.slot) > changes.since;
  };
  if (datagram_rows_) {
    datagram_rows_->each_unconfirmed([&](RowRef own) {
      RowIndexMap& sent_rows = row_map(own.table);
      if (own.place < sent_rows.sent_rows().size() && is_handlers(sent_rows, own.place))
        send_update({own.table, sent_rows.sent_rows()[own.place].place}, sent_rows, own.place, /*is_urgent=*/true,
                    encoder);
    });
  }
  for (const BacklogItem& item : backlog_) {
    Entry* entry = entry_of(item);
    if (entry == nullptr) continue;
    for (const RowRef row : entry->sent ? std::span(replica_.record(item.slot).rows) : std::span<const RowRef>()) {
      RowIndexMap& sent_rows = row_map(row.table);
      const std::uint32_t client_place = sent_rows.find(row.place);
      if (client_place != RowIndexMap::none && sent_rows.sent_rows()[client_place].missed != 0 &&
          is_handlers(sent_rows, client_place))
        send_update(row, sent_rows, client_place, /*is_urgent=*/true, encoder);
    }
    if ((entry->authors & changes.authors) != 0 && context_.journal.stamp_of(item.slot) > changes.since)
      send_additions(item.slot, *entry, encoder);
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
  const std::size_t timing_size = encoder.timing_size();
  if (entry.sent) {
    for (const RowRef row : replica_.record(slot).rows) {
      RowIndexMap& sent_rows = row_map(row.table);
      const std::uint32_t client_place = sent_rows.find(row.place);
      if (client_place == RowIndexMap::none || sent_rows.sent_rows()[client_place].missed == 0) continue;
      if (!is_urgent && must_wait(row, sent_rows, client_place)) {
        result.complete = false;
      } else {
        result.size += send_update(row, sent_rows, client_place, is_urgent, encoder);
      }
    }
  }
  if (!entry.sent || entry.lacks_rows) result.size += send_additions(slot, entry, encoder);
  result.size += encoder.timing_size() - timing_size;
  if (result.complete) entry.ticket = 0;
  return result;
}

bool ClientReplicationState::must_wait(RowRef row, RowIndexMap& row_map, std::uint32_t client_place) {
  const SentRow sent_row = row_map.sent_rows()[client_place];
  if (sent_row.capped && context_.now < row_map.deferral(client_place).due) return true;
  return uses_datagrams(row.table) && datagram_rows_->status() == LaneStatus::Congested && !sent_row.held &&
         datagram_rows_->accepts({row.table, client_place}, row);
}

std::size_t ClientReplicationState::send_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder) {
  const Hierarchy& hierarchy = context_.hierarchy();
  if (entry.sent || hierarchy.empty() || !hierarchy.is_related(slot)) return send_own_additions(slot, entry, encoder);
  family_.clear();
  hierarchy.list_tree(hierarchy.root_of(slot, Inherited::Interest), Inherited::Interest, family_);
  std::size_t size = 0;
  for (const std::uint32_t member : family_) {
    if (Entry* known = entries_.find(member); known != nullptr && !known->sent)
      size += send_own_additions(member, *known, encoder);
  }
  return size;
}

std::size_t ClientReplicationState::send_own_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder) {
  const EntityRecord& record = replica_.record(slot);
  std::size_t size = std::exchange(entry.sent, true) ? 0 : encoder.add_entity(record.id);
  counted_arrivals_ -= std::exchange(entry.counted, false) ? 1 : 0;
  entry.lacks_rows = false;
  entry.authors = 0;

  const bool sees_all = !filter_.is_filtered() && context_.hides_nothing();
  const std::optional<InterestFilter::Match> match = sees_all ? std::nullopt : filter_.match(slot, entry.margins);
  for (const RowRef row : record.rows) {
    const std::optional<Duration> period = sees_all ? Duration::zero() : match.value().period_of(replica_.type(row).id);
    if (!period) continue;
    RowIndexMap& sent_rows = row_map(row.table);
    if (sent_rows.find(row.place) != RowIndexMap::none) continue;
    if (sent_rows.shared() != nullptr && !sent_rows.shared()->contains(row.place)) sent_rows.use_client_places();
    const std::uint32_t client_place = sent_rows.take(row.place);
    configure(row, client_place, *period);
    if (uses_datagrams(row.table)) datagram_rows_->add_row({row.table, client_place});
    size += encoder.add_row(row, client_place);
    if (const RowInterval interval = replica_.info(row).interval; interval != RowInterval{})
      sent_rows.deferral(client_place).interval = interval;
    if (*period != Duration::zero()) tell_interval(sent_rows, client_place, encoder, /*is_new=*/true);
  }
  return size;
}

std::size_t ClientReplicationState::send_update(RowRef row, RowIndexMap& row_map, std::uint32_t client_place,
                                                bool is_urgent, TickEncoder& encoder) {
  const SentRow sent_row = row_map.sent_rows()[client_place];
  // A datagram could overtake the word that its row has teleported.
  const bool is_uneven = time_update(row_map, client_place, encoder) != 0;
  catch_up(row_map, client_place, encoder);
  const std::uint32_t change = context_.changes.table(row.table).change_at(row.place);
  // If the client missed only this tick's change, it can still use the shared delta.
  const bool is_on_chain = sent_row.missed == 1 && change != TableChanges::unchanged;
  const RowRef own{row.table, client_place};
  if (uses_datagrams(row.table) && !is_urgent && !is_uneven && !sent_row.held) {
    if (const std::optional<std::size_t> size = datagram_rows_->try_send(own, row)) return *size;
  }
  row_map.deferral(client_place).authors = 0;
  if (uses_datagrams(row.table)) {
    if (datagram_rows_->confirm(own)) {
      if (encoder.log() != nullptr) encoder.log()->confirmed.push_back(row);
      return encoder.refresh_row(row, client_place, /*with_blobs=*/true);
    }
    if (is_on_chain) datagram_rows_->fence(own);
  }
  if (!is_on_chain) return encoder.refresh_row(row, client_place, sent_row.missed_blobs);
  encoder.chain(row.table).push_back({client_place, change});
  return encoder.chained_size(row.table, change);
}

}  // namespace mayfly::detail
