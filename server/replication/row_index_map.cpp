#include "row_index_map.h"

#include <utility>

namespace mayfly::detail {

RowIndexMap::Cap& RowIndexMap::cap(std::uint32_t client_place) {
  if (client_place >= caps_.size()) caps_.resize(client_place + 1);
  return caps_[client_place];
}

std::uint32_t RowIndexMap::find(std::uint32_t place) const {
  if (uses_server_places_) return place < sent_rows_.size() && sent_rows_[place].place == place ? place : none;
  const auto found = client_places_.find(place);
  return found == client_places_.end() ? none : found->second;
}

std::uint32_t RowIndexMap::take(std::uint32_t place) {
  std::uint32_t client_place = place;
  if (!uses_server_places_) {
    client_place = static_cast<std::uint32_t>(sent_rows_.size());
    if (!free_places_.empty() && free_places_.top() >= client_place) free_places_ = {};
    if (!free_places_.empty()) {
      client_place = free_places_.top();
      free_places_.pop();
    }
    client_places_[place] = client_place;
  }
  if (client_place >= sent_rows_.size()) sent_rows_.resize(client_place + 1);
  sent_rows_[client_place].place = place;
  return client_place;
}

void RowIndexMap::release(std::uint32_t client_place) {
  const SentRow sent_row = std::exchange(sent_rows_[client_place], {});
  if (uses_server_places_) return;
  client_places_.erase(sent_row.place);
  released_.push_back(client_place);
}

void RowIndexMap::end_tick() {
  for (const std::uint32_t client_place : released_) free_places_.push(client_place);
  released_.clear();
  while (!sent_rows_.empty() && sent_rows_.back().place == SentRow::vacant) sent_rows_.pop_back();
}

void RowIndexMap::use_client_places() {
  if (!std::exchange(uses_server_places_, false)) return;
  for (std::uint32_t place = 0; place < sent_rows_.size(); ++place) {
    if (sent_rows_[place].place == SentRow::vacant) {
      free_places_.push(place);
    } else {
      client_places_[place] = place;
    }
  }
}

}  // namespace mayfly::detail
