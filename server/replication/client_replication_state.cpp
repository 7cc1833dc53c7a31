#include "client_replication_state.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mayfly::detail {

void ClientReplicationState::assume_whole_world() {
  const Journal& journal = context_.journal;

  for (std::uint32_t slot = 0; slot < replica_.slot_count(); ++slot) {
    if (replica_.record(slot).id == 0 || journal.is_new(slot)) continue;
    entries_.insert(slot, {.sent = true});
    journal.each_row(slot, [&](RowRef row) {
      if (journal.added(row)) return;
      const std::uint32_t client_place = row_map(row.table).take(row.place);
      configure(row, client_place, Duration::zero());
      if (const RowInterval interval = replica_.info(row).interval; interval != RowInterval{})
        row_map(row.table).deferral(client_place).interval = interval;
    });
  }
}

bool ClientReplicationState::uses_public_places() const {
  return uses_public_places_ && std::ranges::all_of(row_maps_, &RowIndexMap::shared);
}

void ClientReplicationState::use_client_places() {
  if (!std::exchange(uses_public_places_, false)) return;
  entries_.use_hash_table();
  for (RowIndexMap& row_map : row_maps_) row_map.use_client_places();
}

RowIndexMap& ClientReplicationState::add_row_map(std::uint32_t table) {
  if (table >= row_map_indices_.size()) row_map_indices_.resize(table + 1);
  row_map_indices_[table] = static_cast<std::uint32_t>(row_maps_.size() + 1);
  return row_maps_.emplace_back(table, uses_public_places_ ? &context_.public_rows.table(table) : nullptr);
}

void ClientReplicationState::list_known(std::vector<std::uint32_t>& slots) const {
  entries_.each([&slots](std::uint32_t slot, const Entry& /*entry*/) { slots.push_back(slot); });
}

TickEncoder::ViewChanges ClientReplicationState::contents() const {
  TickEncoder::ViewChanges contents;
  entries_.each([&](std::uint32_t slot, const Entry& entry) {
    if (entry.sent) contents.entered.push_back(replica_.record(slot).id);
  });
  for (const RowIndexMap& row_map : row_maps_) {
    for (std::uint32_t client_place = 0; client_place < row_map.sent_rows().size(); ++client_place) {
      const SentRow sent_row = row_map.sent_rows()[client_place];
      if (sent_row.is_vacant) continue;
      const RowRef row = contents.shown.emplace_back(RowRef{row_map.table(), sent_row.place});
      if (datagram_rows_ && datagram_rows_->is_unconfirmed({row.table, client_place}))
        contents.unconfirmed.push_back(row);
      if (client_place >= row_map.deferrals().size()) continue;
      const RowIndexMap::Deferral& deferral = row_map.deferrals()[client_place];
      if (deferral.outdated_at != 0) contents.outdated.push_back({row, deferral.outdated_at});
      if (deferral.interval != RowInterval{}) contents.intervals.push_back({row, deferral.interval.to_wire()});
    }
  }
  return contents;
}

bool ClientReplicationState::has_outdated_rows() const {
  return std::ranges::any_of(row_maps_, [](const RowIndexMap& row_map) {
    return std::ranges::any_of(row_map.deferrals(), &RowIndexMap::Deferral::outdated_at);
  });
}

void ClientReplicationState::begin_tick(LaneStatus lane, DatagramRowState::Outbox& outbox, bool has_budget) {
  has_budget_ = has_budget;
  if (!considered_roots_.empty()) considered_roots_ = {};
  was_up_to_date_ = backlog_.empty();
  if (lane != LaneStatus::Closed && !datagram_rows_) datagram_rows_.emplace(context_);
  if (datagram_rows_) datagram_rows_->begin_tick(lane, outbox);
}

void ClientReplicationState::consider(std::uint32_t slot, TickEncoder& encoder) {
  const Hierarchy& hierarchy = context_.hierarchy();
  if (hierarchy.empty() || !hierarchy.is_related(slot)) return consider_member(slot, margins_of(slot), encoder);
  const std::uint32_t root = hierarchy.root_of(slot, Inherited::Interest);
  if (!considered_roots_.insert(root).second) return;
  family_.clear();
  hierarchy.list_tree(root, Inherited::Interest, family_);
  const InterestFilter::MarginMask margins = margins_of(root);
  for (const std::uint32_t member : family_) consider_member(member, margins, encoder);
}

void ClientReplicationState::consider_member(std::uint32_t slot, InterestFilter::MarginMask margins,
                                             TickEncoder& encoder) {
  Entry* known = entries_.find(slot);
  const std::optional<InterestFilter::Match> match = filter_.match(slot, margins);
  if (!match) {
    if (known != nullptr) drop(slot, /*departed=*/true, encoder);
    return;
  }
  if (known == nullptr) {
    known = &entries_.insert(slot, {.counted = counting_});
    counted_arrivals_ += counting_ ? 1 : 0;
  }
  Entry& entry = *known;
  entry.weight = static_cast<float>(match->weight());
  entry.margins = match->margins();
  if (entry.sent) context_.journal.each_row(slot, [&](RowRef row) { consider_row(row, entry, *match, encoder); });
  if (!entry.sent || entry.lacks_rows) {
    entry.authors |= context_.journal.touched_by(slot);
    add_to_backlog(slot, entry);
  }
  if (replica_.record(slot).detached) deleted_slots_.push_back(slot);
}

void ClientReplicationState::consider_row(RowRef row, Entry& entry, const InterestFilter::Match& match,
                                          TickEncoder& encoder) {
  const std::optional<Duration> period = match.period_of(replica_.type(row).id);
  RowIndexMap* const sent_rows = find_row_map(row.table);
  const std::uint32_t client_place = sent_rows != nullptr ? sent_rows->find(row.place) : RowIndexMap::none;
  if (client_place == RowIndexMap::none) {
    entry.lacks_rows = entry.lacks_rows || (period && !context_.journal.removed(row));
  } else if (!period) {
    encoder.remove_row(row, client_place);
    sent_rows->release(client_place);
    has_released_rows_ = true;
  } else {
    if (sent_rows->shared() != nullptr && !sent_rows->shared()->contains(row.place)) sent_rows->use_client_places();
    if (context_.journal.removed(row)) return removed_rows_.push_back(row);
    configure(row, client_place, *period);
    tell_interval(*sent_rows, client_place, encoder);
  }
}

void ClientReplicationState::configure(RowRef row, std::uint32_t client_place, Duration period) {
  RowIndexMap& sent_rows = row_map(row.table);
  SentRow& sent_row = sent_rows.sent_rows()[client_place];
  sent_row.held = replica_.info(row).writer == filter_.client().id();
  const bool was_capped = sent_row.capped;
  sent_row.capped = period != Duration::zero();
  if (!sent_row.capped) return;
  RowIndexMap::Deferral& cap = sent_rows.deferral(client_place);
  cap.due = (was_capped ? cap.due - cap.period : context_.now) + period;
  cap.period = period;
}

void ClientReplicationState::drop(std::uint32_t slot, bool departed, TickEncoder& encoder) {
  const Entry entry = entries_.at(slot);
  entries_.erase(slot);
  counted_arrivals_ -= entry.counted ? 1 : 0;
  if (!entry.sent) return;
  context_.journal.each_row(slot, [&](RowRef row) {
    RowIndexMap* const sent_rows = find_row_map(row.table);
    const std::uint32_t client_place = sent_rows != nullptr ? sent_rows->find(row.place) : RowIndexMap::none;
    if (client_place != RowIndexMap::none) sent_rows->release(client_place);
  });
  has_released_rows_ = true;
  const std::uint64_t id = replica_.record(slot).id;
  departed ? encoder.depart_entity(id) : encoder.delete_entity(id, context_.journal.removal_of(slot));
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
    has_released_rows_ = true;
  }
  for (const std::uint32_t slot : deleted_slots_) {
    if (!knows(slot)) continue;
    if (entries_.at(slot).sent) flush_entity(slot, encoder);
    drop(slot, /*departed=*/false, encoder);
  }
  if (encoder.log() != nullptr) log_row_states(*encoder.log());
  if (std::exchange(has_released_rows_, false)) {
    for (RowIndexMap& sent_rows : row_maps_) sent_rows.end_tick();
  }
  removed_rows_.clear();
  deleted_slots_.clear();
  newly_outdated_.clear();
}

void ClientReplicationState::log_row_states(TickEncoder::ViewChanges& log) {
  for (const auto [table, client_place] : newly_outdated_) {
    RowIndexMap& sent_rows = row_map(table);
    if (const std::uint64_t tick = sent_rows.deferral(client_place).outdated_at; tick != 0)
      log.outdated.push_back({{table, sent_rows.sent_rows()[client_place].place}, tick});
  }
  if (!datagram_rows_) return;
  for (const auto [table, client_place] : datagram_rows_->take_newly_unconfirmed()) {
    const std::span<const SentRow> sent_rows = row_map(table).sent_rows();
    if (client_place < sent_rows.size() && !sent_rows[client_place].is_vacant)
      log.unconfirmed.push_back({table, sent_rows[client_place].place});
  }
}

}  // namespace mayfly::detail
