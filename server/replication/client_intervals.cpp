// The part of ClientReplicationState that tells a client how often its rows are updated, so that it need not guess.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "client_replication_state.h"

namespace mayfly::detail {
namespace {

/// A client draws no further back than this, lag included.
constexpr Seconds kept_time{3};

}  // namespace

void ClientReplicationState::tell_interval(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder,
                                           bool is_new) {
  const SentRow sent_row = row_map.sent_rows()[client_place];
  const RowRef row{row_map.table(), sent_row.place};
  RowInterval interval = replica_.info(row).interval;
  const bool is_plain = !sent_row.capped && interval == RowInterval{} && client_place >= row_map.deferrals().size();
  const bool is_retimed = context_.journal.retimed().contains(row);
  if ((is_plain && !is_retimed) || !context_.step_lengths.can_move(row.table)) return;

  RowIndexMap::Deferral& deferral = row_map.deferral(client_place);
  // A capped row is sent in the first tick after its period.
  const double cap_ticks = sent_row.capped ? std::floor(deferral.period / context_.tick_duration) + 1 : 1;
  const double merged = sent_row.held ? 1 : std::max<double>(cap_ticks, deferral.budget_ticks);
  if (merged > interval.ticks)
    interval = {static_cast<std::uint8_t>(std::min<double>(merged, RowInterval::max_ticks)), true};
  const RowInterval told = std::exchange(deferral.interval, interval);
  if (told == interval && !is_retimed) return;
  encoder.set_interval(row.table, client_place, interval);
  if (encoder.log() != nullptr) encoder.log()->intervals.push_back({row, interval.to_wire()});
  longest_interval_ = std::max(longest_interval_, interval.ticks);
  const std::uint64_t has_tick = sent_row.missed != 0 ? deferral.outdated_at : context_.tick - (is_new ? 0 : 1);
  if (told.is_merged != interval.is_merged && (interval.is_merged || sent_row.missed == 0))
    note_sent(deferral, {has_tick, interval, 0});
}

float ClientReplicationState::time_update(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder) {
  RowIndexMap::Deferral& deferral = row_map.deferral(client_place);
  if (deferral.outdated_at == 0 || !context_.step_lengths.can_move(row_map.table())) return 0;
  if (has_budget_ && deferral.total_distance > 0) {
    // The estimate has room to spare and falls slowly, so that it rarely needs sending.
    const std::uint64_t wait = std::min<std::uint64_t>(context_.tick - deferral.outdated_at, RowInterval::max_ticks);
    if (wait > deferral.budget_ticks) deferral.budget_ticks = static_cast<std::uint8_t>(wait + wait / 4);
    if (2 * wait <= deferral.budget_ticks)
      deferral.budget_ticks = static_cast<std::uint8_t>(deferral.budget_ticks * 3 / 4);
    tell_interval(row_map, client_place, encoder);
  }
  const float longest = std::exchange(deferral.longest_step, 0);
  // A row whose cap has just been lifted still has merged changes.
  const float ticks = deferral.interval.is_merged ? static_cast<float>(deferral.interval.ticks) : 1;
  const float assumed = std::exchange(deferral.total_distance, 0) / ticks;
  const float told = longest <= 2.5F * assumed && assumed <= 1.5F * longest ? 0 : longest;
  if (told != 0) encoder.set_longest_step(row_map.table(), client_place, told);
  if (told != 0 && encoder.log() != nullptr) {
    const RowRef row{row_map.table(), row_map.sent_rows()[client_place].place};
    encoder.log()->longest_steps.push_back({row, std::bit_cast<std::uint32_t>(told)});
  }
  note_sent(deferral, {context_.tick, deferral.interval, told});
  return told;
}

void ClientReplicationState::note_sent(RowIndexMap::Deferral& deferral, const SentUpdate& update) const {
  if (!context_.keeps_sent_ticks || (deferral.sent.empty() && !deferral.interval.is_merged)) return;
  std::vector<SentUpdate>& sent = deferral.sent;
  if (!sent.empty() && sent.back().tick >= update.tick) return;
  sent.push_back(update);
  const auto kept_ticks = static_cast<std::uint64_t>(kept_time / context_.tick_duration);
  if (sent.size() > 2 && sent[1].tick + kept_ticks < update.tick) sent.erase(sent.begin());
}

void ClientReplicationState::forget_budget(TickEncoder& encoder) {
  for (RowIndexMap& row_map : row_maps_) {
    for (std::uint32_t place = 0; place < std::min(row_map.deferrals().size(), row_map.sent_rows().size()); ++place) {
      const SentRow sent_row = row_map.sent_rows()[place];
      if (sent_row.is_vacant || std::exchange(row_map.deferral(place).budget_ticks, 1) == 1) continue;
      tell_interval(row_map, place, encoder);
    }
  }
}

std::span<const SentUpdate> ClientReplicationState::sent_updates(RowRef row) {
  const RowIndexMap* sent_rows = find_row_map(row.table);
  const std::uint32_t place = sent_rows != nullptr ? sent_rows->find(row.place) : RowIndexMap::none;
  if (place == RowIndexMap::none || place >= sent_rows->deferrals().size()) return {};
  return sent_rows->deferrals()[place].sent;
}

}  // namespace mayfly::detail
