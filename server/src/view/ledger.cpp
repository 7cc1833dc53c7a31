#include "view/ledger.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mayfly::detail {

void Ledger::assume_whole_world() {
  const Journal& journal = survey_.journal;
  entries_.reserve(replica_.slot_count());
  for (std::uint32_t slot = 0; slot < replica_.slot_count(); ++slot) {
    if (replica_.record(slot).id == 0 || journal.is_new(slot)) continue;
    entries_[slot].sent = true;
    journal.each_row(slot, [&](RowRef row) {
      if (journal.added(row)) return;
      seating(row.table).take(row.place);
      configure(row, row.place, Duration::zero());
    });
  }
}

void Ledger::stop_mirroring() {
  if (!std::exchange(mirrors_server_, false)) return;
  for (auto& [table, seating] : seatings_) seating.stop_mirroring();
}

void Ledger::list_known(std::vector<std::uint32_t>& slots) const {
  for (const auto& [slot, entry] : entries_) slots.push_back(slot);
}

TickEncoder::ViewChanges Ledger::contents() const {
  TickEncoder::ViewChanges contents;
  for (const auto& [slot, entry] : entries_) {
    if (entry.sent) contents.entered.push_back(replica_.record(slot).id);
  }
  for (const auto& [table, seating] : seatings_) {
    for (const Seat& seat : seating.seats()) {
      if (seat.place != Seat::vacant) contents.shown.push_back({table, seat.place});
    }
  }
  return contents;
}

void Ledger::begin_tick(bool has_datagrams) {
  if (has_datagrams && !lane_) lane_.emplace(replica_, survey_.tick);
  if (lane_) lane_->begin_tick(survey_.tick, has_datagrams);
}

void Ledger::consider(std::uint32_t slot, TickEncoder& encoder) {
  auto known = entries_.find(slot);
  const std::optional<Sight::Glimpse> glimpse = sight_.look(slot, known != entries_.end() ? known->second.grips : 0);
  if (!glimpse) {
    if (known != entries_.end()) drop(slot, /*departed=*/true, encoder);
    return;
  }
  if (known == entries_.end()) {
    known = entries_.try_emplace(slot, Entry{.counted = counting_}).first;
    counted_arrivals_ += counting_ ? 1 : 0;
  }
  Entry& entry = known.value();
  entry.weight = static_cast<float>(glimpse->weight());
  entry.grips = glimpse->grips();
  if (entry.sent) survey_.journal.each_row(slot, [&](RowRef row) { consider_row(row, entry, *glimpse, encoder); });
  if (!entry.sent || entry.lacks_rows) owe(slot, entry);
  if (replica_.record(slot).detached) deleted_slots_.push_back(slot);
}

void Ledger::consider_row(RowRef row, Entry& entry, const Sight::Glimpse& glimpse, TickEncoder& encoder) {
  const std::optional<Duration> period = glimpse.period_of(replica_.type(row).id);
  Seating& seats = seating(row.table);
  const std::uint32_t own_place = seats.find(row.place);
  if (own_place == Seating::none) {
    entry.lacks_rows = entry.lacks_rows || (period && !survey_.journal.removed(row));
  } else if (!period) {
    encoder.remove_row(row, own_place);
    seats.release(own_place);
    shrunk_seatings_.push_back(&seats);
  } else if (survey_.journal.removed(row)) {
    removed_rows_.push_back(row);
  } else {
    configure(row, own_place, *period);
  }
}

void Ledger::configure(RowRef row, std::uint32_t own_place, Duration period) {
  Seating& seats = seating(row.table);
  Seat& seat = seats.seats()[own_place];
  seat.held = replica_.info(row).writer == sight_.client().id();
  const bool was_capped = std::exchange(seat.capped, period != Duration::zero());
  if (!seat.capped) return;
  Seating::Cap& cap = seats.cap(own_place);
  cap = {period, (was_capped ? cap.due - cap.period : survey_.now) + period};
}

void Ledger::drop(std::uint32_t slot, bool departed, TickEncoder& encoder) {
  const Entry entry = entries_.at(slot);
  entries_.erase(slot);
  counted_arrivals_ -= entry.counted ? 1 : 0;
  if (!entry.sent) return;
  survey_.journal.each_row(slot, [&](RowRef row) {
    Seating& seats = seating(row.table);
    if (const std::uint32_t own_place = seats.find(row.place); own_place != Seating::none) {
      seats.release(own_place);
      shrunk_seatings_.push_back(&seats);
    }
  });
  const std::uint64_t id = replica_.record(slot).id;
  departed ? encoder.depart_entity(id) : encoder.delete_entity(id, survey_.journal.is_unloaded(slot));
}

void Ledger::take_changes(bool defer, TickEncoder& encoder) {
  for (const std::uint32_t table : survey_.journal.changed_tables()) {
    const auto found = seatings_.find(table);
    if (survey_.changes.table(table).rows().empty() || found == seatings_.end()) continue;
    is_on_lane(table) ? take_latest_changes(table, found->second, defer, encoder.chain(table))
                      : take_changes(table, found->second, defer, encoder.chain(table));
  }
  if (lane_) recall_rows(/*all=*/false);
}

template <class Take>
void Ledger::each_change(std::uint32_t table, Seating& seating, Take take) {
  const TableChanges& changes = survey_.changes.table(table);
  const std::span<Seat> seats = seating.seats();
  // Whichever is less work: a look-up by hash costs about as much as scanning this many seats.
  constexpr std::size_t seats_per_lookup = 8;
  if (seats.size() <= changes.rows().size() * (seating.mirrors_server() ? 1 : seats_per_lookup)) {
    for (std::uint32_t own_place = 0; own_place < seats.size(); ++own_place) {
      const std::uint32_t change = changes.change_at(seats[own_place].place);
      if (change != TableChanges::unchanged) take(seats[own_place], own_place, change);
    }
  } else {
    for (std::uint32_t change = 0; change < changes.rows().size(); ++change) {
      const std::uint32_t own_place = seating.find(changes.rows()[change].place);
      if (own_place != Seating::none) take(seats[own_place], own_place, change);
    }
  }
}

[[gnu::flatten]] void Ledger::take_changes(std::uint32_t table, Seating& seating, bool defer,
                                           std::vector<BlockRow>& chain) {
  const std::size_t size_before = chain.size();
  chain.resize(size_before + std::min(seating.seats().size(), survey_.changes.table(table).rows().size()));
  BlockRow* next = chain.data() + size_before;
  each_change(table, seating, [&](Seat& seat, std::uint32_t own_place, std::uint32_t change) {
    if (seat.is_due(defer)) [[likely]] {
      *next++ = {own_place, change};
    } else {
      miss({table, seat.place}, seat, change);
    }
  });
  chain.resize(static_cast<std::size_t>(next - chain.data()));
}

void Ledger::take_latest_changes(std::uint32_t table, Seating& seating, bool defer, std::vector<BlockRow>& chain) {
  each_change(table, seating, [&](Seat& seat, std::uint32_t own_place, std::uint32_t change) {
    const RowRef own{table, own_place};
    if (seat.is_due(defer) && !seat.held && lane_->try_send(own, {table, seat.place})) return;
    if (seat.is_due(defer) && !lane_->is_adrift(own)) {
      lane_->fence(own);
      chain.push_back({own_place, change});
    } else {
      miss({table, seat.place}, seat, change);
    }
  });
}

void Ledger::recall_rows(bool all) {
  lane_->recall_rows(survey_.now, all, [&](RowRef own) {
    const std::span<Seat> seats = seating(own.table).seats();
    if (own.place >= seats.size() || seats[own.place].place == Seat::vacant) return true;
    Seat& seat = seats[own.place];
    // A change that is waiting for a budget or a cap shows that it has not come to rest.
    if (seat.missed != 0) return all;
    seat.missed = 2;
    const std::uint32_t slot = replica_.info({own.table, seat.place}).slot;
    owe(slot, entries_.at(slot));
    return true;
  });
}

[[gnu::noinline]] void Ledger::miss(RowRef row, Seat& seat, std::uint32_t change) {
  seat.missed_blobs = seat.missed_blobs || !survey_.changes.table(row.table).blobs_of(change).empty();
  if (std::exchange(seat.missed, seat.missed == 0 ? 1 : 2) != 0) return;
  const std::uint32_t slot = replica_.info(row).slot;
  owe(slot, entries_.at(slot));
}

void Ledger::owe(std::uint32_t slot, Entry& entry) {
  if (entry.ticket == 0) backlog_.push_back({slot, entry.ticket = ++last_ticket_, 0, round_});
}

Ledger::Entry* Ledger::entry_of(const Debt& debt) {
  const auto found = entries_.find(debt.slot);
  return found != entries_.end() && found->second.ticket == debt.ticket ? &found.value() : nullptr;
}

void Ledger::settle(std::uint32_t slot, TickEncoder& encoder) {
  Entry& entry = entries_.at(slot);
  bool is_owed = entry.ticket != 0;
  for (const RowRef row : lane_ ? std::span(replica_.record(slot).rows) : std::span<const RowRef>()) {
    const std::uint32_t own_place = is_on_lane(row.table) ? seating(row.table).find(row.place) : Seating::none;
    if (own_place == Seating::none) continue;
    lane_->fence({row.table, own_place});
    if (!lane_->is_adrift({row.table, own_place})) continue;
    seating(row.table).seats()[own_place].missed = 2;
    is_owed = true;
  }
  if (is_owed) send(slot, entry, /*is_urgent=*/true, encoder);
}

void Ledger::settle_all(Journal::Stamp since, TickEncoder& encoder) {
  if (lane_) recall_rows(/*all=*/true);
  for (const Debt& debt : backlog_) {
    Entry* entry = entry_of(debt);
    if (entry == nullptr || (!entry->sent && survey_.journal.stamp_of(debt.slot) <= since)) continue;
    send(debt.slot, *entry, /*is_urgent=*/true, encoder);
  }
}

Ledger::Paid Ledger::pay(Quota quota, TickEncoder& encoder) {
  const auto is_void = [this](const Debt& debt) { return entry_of(debt) == nullptr; };
  if (quota.bytes <= 0) {
    if (backlog_.size() > 2 * entries_.size()) std::erase_if(backlog_, is_void);
    return {0, backlog_.empty()};
  }
  if (quota.by_priority) rank_backlog();

  Paid paid;
  auto kept = backlog_.begin();
  auto next = backlog_.begin();
  for (; next != backlog_.end() && std::cmp_less(paid.bytes, quota.bytes) && quota.entities > 0; ++next) {
    Entry* entry = entry_of(*next);
    if (entry == nullptr) continue;
    const Payment payment = send(next->slot, *entry, /*is_urgent=*/false, encoder);
    paid.bytes += payment.size;
    quota.entities -= payment.size != 0 ? 1 : 0;
    if (!payment.complete) *kept++ = {next->slot, next->ticket, payment.size != 0 ? 0 : next->priority, round_};
  }
  paid.in_full = next == backlog_.end();
  backlog_.erase(kept, next);
  return paid;
}

// Ranking all of a huge backlog in each tick would make the tick late. So only its front is ranked, and the losing half
// goes to the back to make room for others, who have gained priority while they waited.
void Ledger::rank_backlog() {
  constexpr std::ptrdiff_t most_ranked = 4096;
  const auto end = backlog_.begin() + std::min(std::ssize(backlog_), most_ranked);
  ++round_;
  for (auto debt = backlog_.begin(); debt != end; ++debt) {
    const auto rounds = static_cast<double>(round_ - std::exchange(debt->round, round_));
    const Entry* entry = entry_of(*debt);
    // One that is void goes first, which gets rid of it.
    debt->priority += entry == nullptr
                          ? std::numeric_limits<double>::infinity()
                          : rounds * entry->weight / (1 + sight_.distance_to(debt->slot) / survey_.cell_size);
  }
  std::ranges::sort(backlog_.begin(), end, {}, [](const Debt& debt) { return std::pair(-debt.priority, debt.ticket); });
  if (std::ssize(backlog_) <= most_ranked) return;

  const std::vector<Debt> losers(end - most_ranked / 2, end);
  backlog_.erase(end - most_ranked / 2, end);
  backlog_.insert(backlog_.end(), losers.begin(), losers.end());
}

Ledger::Payment Ledger::send(std::uint32_t slot, Entry& entry, bool is_urgent, TickEncoder& encoder) {
  Payment payment;
  if (entry.sent) {
    for (const RowRef row : replica_.record(slot).rows) {
      Seating& seats = seating(row.table);
      const std::uint32_t own_place = seats.find(row.place);
      if (own_place == Seating::none || seats.seats()[own_place].missed == 0) continue;
      if (!is_urgent && seats.seats()[own_place].capped && survey_.now < seats.cap(own_place).due) {
        payment.complete = false;
      } else {
        payment.size += send_update(row, seats, own_place, is_urgent, encoder);
      }
    }
  }
  if (!entry.sent || entry.lacks_rows) payment.size += send_additions(slot, entry, encoder);
  if (payment.complete) entry.ticket = 0;
  return payment;
}

std::size_t Ledger::send_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder) {
  const EntityRecord& record = replica_.record(slot);
  std::size_t size = std::exchange(entry.sent, true) ? 0 : encoder.add_entity(record.id);
  counted_arrivals_ -= std::exchange(entry.counted, false) ? 1 : 0;
  entry.lacks_rows = false;

  const Sight::Glimpse glimpse = sight_.look(slot, entry.grips).value();
  for (const RowRef row : record.rows) {
    const std::optional<Duration> period = glimpse.period_of(replica_.type(row).id);
    Seating& seats = seating(row.table);
    if (!period || seats.find(row.place) != Seating::none) continue;
    const std::uint32_t own_place = seats.take(row.place);
    configure(row, own_place, *period);
    if (is_on_lane(row.table)) lane_->seat({row.table, own_place});
    size += encoder.add_row(row, own_place);
  }
  return size;
}

std::size_t Ledger::send_update(RowRef row, Seating& seating, std::uint32_t own_place, bool is_urgent,
                                TickEncoder& encoder) {
  Seat& seat = seating.seats()[own_place];
  if (seat.capped) seating.cap(own_place).due = survey_.now + seating.cap(own_place).period;
  const bool missed_blobs = std::exchange(seat.missed_blobs, false);
  const std::uint32_t change = survey_.changes.table(row.table).change_at(row.place);
  // If all that it has missed is this tick's change, it is still on the chain.
  const bool is_on_chain = std::exchange(seat.missed, 0) == 1 && change != TableChanges::unchanged;
  if (const RowRef own{row.table, own_place}; is_on_lane(row.table)) {
    if (const auto size = is_urgent || seat.held ? std::nullopt : lane_->try_send(own, row)) return *size;
    if (lane_->land(own)) return encoder.refresh_row(row, own_place, /*with_blobs=*/true);
    if (is_on_chain) lane_->fence(own);
  }
  if (!is_on_chain) return encoder.refresh_row(row, own_place, missed_blobs);
  encoder.chain(row.table).push_back({own_place, change});
  return encoder.chained_size(row.table, change);
}

void Ledger::end_tick(TickEncoder& encoder) {
  for (const RowRef row : removed_rows_) {
    Seating& seats = seating(row.table);
    const std::uint32_t own_place = seats.find(row.place);
    if (own_place == Seating::none) continue;
    const bool is_adrift = is_on_lane(row.table) && lane_->is_adrift({row.table, own_place});
    if (is_adrift) lane_->fence({row.table, own_place});
    if (is_adrift || seats.seats()[own_place].missed != 0)
      send_update(row, seats, own_place, /*is_urgent=*/true, encoder);
    encoder.remove_row(row, own_place);
    seats.release(own_place);
    shrunk_seatings_.push_back(&seats);
  }
  for (const std::uint32_t slot : deleted_slots_) {
    if (!knows(slot)) continue;
    if (entries_.at(slot).sent) settle(slot, encoder);
    drop(slot, /*departed=*/false, encoder);
  }
  for (Seating* seats : shrunk_seatings_) seats->end_tick();
  removed_rows_.clear();
  deleted_slots_.clear();
  shrunk_seatings_.clear();
}

}  // namespace mayfly::detail
