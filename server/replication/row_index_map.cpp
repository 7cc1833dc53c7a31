#include "row_index_map.h"

#include <utility>

namespace mayfly::detail {

RowIndexMap::Cap& RowIndexMap::cap(std::uint32_t own_place) {
  if (own_place >= caps_.size()) caps_.resize(own_place + 1);
  return caps_[own_place];
}

std::uint32_t RowIndexMap::find(std::uint32_t place) const {
  if (mirrors_server_) return place < sent_rows_.size() && sent_rows_[place].place == place ? place : none;
  const auto found = own_places_.find(place);
  return found == own_places_.end() ? none : found->second;
}

std::uint32_t RowIndexMap::take(std::uint32_t place) {
  std::uint32_t own_place = place;
  if (!mirrors_server_) {
    own_place = static_cast<std::uint32_t>(sent_rows_.size());
    if (!free_places_.empty() && free_places_.top() >= own_place) free_places_ = {};
    if (!free_places_.empty()) {
      own_place = free_places_.top();
      free_places_.pop();
    }
    own_places_[place] = own_place;
  }
  if (own_place >= sent_rows_.size()) sent_rows_.resize(own_place + 1);
  sent_rows_[own_place].place = place;
  return own_place;
}

void RowIndexMap::release(std::uint32_t own_place) {
  const SentRow sent_row = std::exchange(sent_rows_[own_place], {});
  if (mirrors_server_) return;
  own_places_.erase(sent_row.place);
  released_.push_back(own_place);
}

void RowIndexMap::end_tick() {
  for (const std::uint32_t own_place : released_) free_places_.push(own_place);
  released_.clear();
  while (!sent_rows_.empty() && sent_rows_.back().place == SentRow::vacant) sent_rows_.pop_back();
}

void RowIndexMap::stop_mirroring() {
  if (!std::exchange(mirrors_server_, false)) return;
  for (std::uint32_t place = 0; place < sent_rows_.size(); ++place) {
    if (sent_rows_[place].place == SentRow::vacant) {
      free_places_.push(place);
    } else {
      own_places_[place] = place;
    }
  }
}

}  // namespace mayfly::detail
