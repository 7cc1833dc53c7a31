#include "view/seating.h"

#include <utility>

namespace mayfly::detail {

Seating::Cap& Seating::cap(std::uint32_t own_place) {
  if (own_place >= caps_.size()) caps_.resize(own_place + 1);
  return caps_[own_place];
}

std::uint32_t Seating::find(std::uint32_t place) const {
  if (mirrors_server_) return place < seats_.size() && seats_[place].place == place ? place : none;
  const auto found = own_places_.find(place);
  return found == own_places_.end() ? none : found->second;
}

std::uint32_t Seating::take(std::uint32_t place) {
  std::uint32_t own_place = place;
  if (!mirrors_server_) {
    own_place = static_cast<std::uint32_t>(seats_.size());
    if (!free_places_.empty() && free_places_.top() >= own_place) free_places_ = {};
    if (!free_places_.empty()) {
      own_place = free_places_.top();
      free_places_.pop();
    }
    own_places_[place] = own_place;
  }
  if (own_place >= seats_.size()) seats_.resize(own_place + 1);
  seats_[own_place].place = place;
  return own_place;
}

void Seating::release(std::uint32_t own_place) {
  const Seat seat = std::exchange(seats_[own_place], {});
  if (mirrors_server_) return;
  own_places_.erase(seat.place);
  released_.push_back(own_place);
}

void Seating::end_tick() {
  for (const std::uint32_t own_place : released_) free_places_.push(own_place);
  released_.clear();
  while (!seats_.empty() && seats_.back().place == Seat::vacant) seats_.pop_back();
}

void Seating::stop_mirroring() {
  if (!std::exchange(mirrors_server_, false)) return;
  for (std::uint32_t place = 0; place < seats_.size(); ++place) {
    if (seats_[place].place == Seat::vacant) {
      free_places_.push(place);
    } else {
      own_places_[place] = place;
    }
  }
}

}  // namespace mayfly::detail
