#include "row_index_map.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

RowIndexMap::Deferral& RowIndexMap::deferral(std::uint32_t client_place) {
  if (client_place >= deferrals_.size()) deferrals_.resize(client_place + 1);
  return deferrals_[client_place];
}

std::uint32_t RowIndexMap::take(std::uint32_t place) {
  const auto size = static_cast<std::uint32_t>(sent_rows_.size());
  const std::uint32_t client_place =
      shared_ != nullptr ? shared_->find(place) : client_places_[place] = places_.take(size);
  set_item(sent_rows_, client_place, {.place = place, .is_vacant = 0});
  ++row_count_;
  return client_place;
}

void RowIndexMap::release(std::uint32_t client_place) {
  const std::uint32_t place = std::exchange(sent_rows_[client_place], {}).place;
  if (shared_ == nullptr) client_places_.erase(place);
  if (client_place < deferrals_.size()) deferrals_[client_place] = Deferral{};
  released_.push_back(client_place);
  --row_count_;
}

void RowIndexMap::end_tick() {
  if (released_.empty()) return;
  if (shared_ == nullptr) {
    for (const std::uint32_t client_place : released_) places_.give_back(client_place);
  }
  released_.clear();
  while (!sent_rows_.empty() && sent_rows_.back().is_vacant) sent_rows_.pop_back();
}

void RowIndexMap::use_client_places() {
  if (std::exchange(shared_, nullptr) == nullptr) return;
  std::ranges::sort(released_);
  for (std::uint32_t client_place = 0; client_place < sent_rows_.size(); ++client_place) {
    if (const SentRow row = sent_rows_[client_place]; !row.is_vacant) {
      client_places_[std::uint32_t{row.place}] = client_place;
    } else if (!std::ranges::binary_search(released_, client_place)) {
      places_.give_back(client_place);
    }
  }
}

}  // namespace mayfly::detail
