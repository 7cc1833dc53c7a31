#include "entity_search.h"

#include <algorithm>
#include <utility>

namespace mayfly::tool {

EntitySearch::EntitySearch(const Recording& recording, const SearchQuery& query, std::uint64_t client,
                           std::size_t max_hits)
    : recording_(recording),
      query_(query),
      matcher_(recording, query),
      playhead_(recording, client),
      max_hits_(max_hits),
      tick_(std::max<std::uint64_t>(recording.ticks().first, 1) - 1),
      summarizer_(recording.model()) {}

bool EntitySearch::read_on() {
  const std::uint64_t last = recording_.ticks().last;
  if (tick_ >= last) return false;
  try {
    // Skip ahead, since the server sends a client no empty ticks.
    tick_ = std::clamp(playhead_.is_valid() ? playhead_.playback().upcoming_tick() : 0, tick_ + 1, last);
    playhead_.is_valid() ? play(tick_) : start_at(tick_);
  } catch (const detail::CaptureError& /*damage*/) {
    close_all();
    tick_ = std::min(last, recording_.keyframe_after(tick_) - 1);
  }
  return true;
}

void EntitySearch::start_at(std::uint64_t tick) {
  playhead_.seek(tick);
  detail::Replica& shown = playhead_.shown();
  rows_.assign(shown.tables().size(), {});
  changed_.clear();
  for (const auto& [entity, slot] : shown.entities().items()) {
    changed_.push_back(entity);
    for (const detail::RowRef row : shown.record(slot).rows) add_row(row);
  }
  review_changed();
}

void EntitySearch::play(std::uint64_t tick) {
  const detail::ChangeHandler handle = [this](const detail::ChangeSet& changes) {
    follow(changes);
    return Result<>();
  };
  while (const capture::Record* record = playhead_.play_up_to(tick, handle)) {
    for (const auto& change : record->server_tick().authority_changes()) changed_.push_back(change.entity());
  }
  // A client that has left loses its entities with no removals.
  if (playhead_.shown().entities().size() == 0) close_all();
  review_changed();
}

void EntitySearch::follow(const detail::ChangeSet& changes) {
  detail::Replica& shown = *changes.replica;
  for (const auto& entity : changes.added_entities) changed_.push_back(entity.id);
  for (const auto& change : changes.authority_changes) changed_.push_back(shown.info(change.row).entity);
  for (const detail::ChangeSet::TableDelta* delta : changes.tables) {
    if (matcher_.looks_at(delta->table))
      delta->updated.each_row([this](detail::RowRef row, detail::Leaves leaves) { follow_update(row, leaves); });
    for (const std::uint32_t place : delta->removed) changed_.push_back(shown.info({delta->table, place}).entity);
    for (const std::uint32_t place : delta->added) {
      add_row({delta->table, place});
      changed_.push_back(shown.info({delta->table, place}).entity);
    }
  }
  // An entity's last values count, such as the health of 0 with which it was destroyed.
  for (const auto& entity : changes.removed_entities) {
    const bool has_matched = matches(entity.id);
    if (has_matched) open_hit(entity.id);
    close_hit(entity.id, has_matched ? tick_ : tick_ - 1);
  }
}

void EntitySearch::follow_update(detail::RowRef row, detail::Leaves leaves) {
  detail::Replica& shown = playhead_.shown();
  RowMatch& match = rows_[row.table][row.place];
  const RowMatch before = match;
  match.numbers = matcher_.match_numbers(shown, row);
  if (matcher_.changes_others(row.table, leaves)) match.others = matcher_.match_others(shown, row);
  if (match.numbers != before.numbers || match.others != before.others) changed_.push_back(shown.info(row).entity);
}

void EntitySearch::add_row(detail::RowRef row) {
  std::vector<RowMatch>& table = rows_[row.table];
  if (row.place >= table.size()) table.resize(row.place + 1);
  table[row.place] = {matcher_.match_numbers(playhead_.shown(), row), matcher_.match_others(playhead_.shown(), row)};
}

bool EntitySearch::matches(std::uint64_t entity) {
  const detail::Replica& shown = playhead_.shown();
  if (!shown.entities().contains(entity)) return false;
  unsigned matched = matcher_.match_names(shown, playhead_.world(), entity);
  for (const detail::RowRef row : shown.rows_of(entity)) {
    const RowMatch match = rows_[row.table][row.place];
    matched |= static_cast<unsigned>(match.numbers | match.others);
  }
  return matched == query_.all();
}

void EntitySearch::review_changed() {
  std::ranges::sort(changed_);
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());
  for (const std::uint64_t entity : changed_) matches(entity) ? open_hit(entity) : close_hit(entity, tick_ - 1);
  changed_.clear();
}

void EntitySearch::open_hit(std::uint64_t entity) {
  if (!open_.try_emplace(entity, count_).second) return;
  ++count_;
  if (hits_.size() == max_hits_) return;
  detail::Replica& replica = playhead_.world().entities().contains(entity) ? playhead_.world() : playhead_.shown();
  const EntitySummary summary = summarizer_.summarize(replica, replica.entities().at(entity));
  hits_.push_back({entity, std::string(summary.name), summarizer_.types()[summary.type], tick_});
}

void EntitySearch::close_hit(std::uint64_t entity, std::uint64_t last) {
  const auto node = open_.extract(entity);
  if (node && node.mapped() < hits_.size()) hits_[node.mapped()].last = std::max(last, hits_[node.mapped()].first);
}

void EntitySearch::close_all() {
  while (!open_.empty()) close_hit(open_.begin()->first, tick_ - 1);
}

}  // namespace mayfly::tool
