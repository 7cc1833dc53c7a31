#include "view/view.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mayfly::detail {

void View::set_interest(PeerInterest interest) {
  // A client that has the whole world already would only lose it for a moment.
  const bool was_waiting = std::exchange(awaits_load_, interest.awaits_load && !is_synchronized_);
  const bool is_filtered = interest.is_filtered || awaits_load_;
  if (was_waiting && ledger_) {
    first_sweep_left_ = ~0U;
    ledger_->count_arrivals(true);
  }
  if (!is_filtered && !sight_.is_filtered()) return;
  sight_.set_queries(std::move(interest.queries), is_filtered);
  must_look_afresh_ = true;
}

bool View::shows(std::uint32_t slot, std::uint32_t component) const {
  const std::optional<Sight::Glimpse> glimpse = sight_.look(slot, ledger_ ? ledger_->grips_on(slot) : 0);
  return glimpse && (component == 0 || glimpse->period_of(component));
}

bool View::begin_tick(bool is_behind, bool has_datagrams, TickEncoder& encoder) {
  is_behind_ = is_behind;
  is_catching_up_ = is_catching_up_ || is_behind;
  if (is_behind) unshared_until_ = survey_.now + std::chrono::seconds{5};
  if (is_synchronized_ && !has_datagrams && could_share()) {
    ledger_.reset();
    candidates_.clear();
    must_look_afresh_ = false;
    return false;
  }

  if (!ledger_) {
    ledger_.emplace(survey_, sight_, /*mirrors_server=*/true);
    is_synchronized_ ? ledger_->assume_whole_world() : ledger_->count_arrivals(true);
  }
  if (sight_.is_filtered() || !survey_.hides_nothing()) ledger_->stop_mirroring();

  ledger_->begin_tick(has_datagrams);
  sight_.follow_anchors();
  std::exchange(must_look_afresh_, false) ? start_afresh() : find_candidates();
  for (const std::uint32_t slot : candidates_) ledger_->consider(slot, encoder);
  candidates_.clear();
  if (!is_behind) sweep(encoder);
  if (first_sweep_left_ == 0) ledger_->count_arrivals(false);
  ledger_->take_changes(is_behind || budget_ != 0, encoder);
  return true;
}

bool View::reveal(std::uint32_t slot, std::uint32_t component, TickEncoder& encoder) {
  if (sweep_left_ != 0 && !ledger_->knows(slot)) ledger_->consider(slot, encoder);
  if (!ledger_->knows(slot) || !shows(slot, component)) return false;
  ledger_->settle(slot, encoder);
  return true;
}

void View::end_tick(TickEncoder& encoder, std::string& state, std::vector<TickEncoder::TableSize>* sizes) {
  Ledger::Quota quota{std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::size_t>::max(), budget_ != 0};
  if (is_catching_up_) {
    quota.bytes = is_behind_ ? 0 : max_paced_bytes;
    quota.entities = survey_.pace;
  }
  if (budget_ != 0) {
    allowance_ = std::min(allowance_ + budget_, budget_);
    quota.bytes = std::min(quota.bytes, allowance_);
  }
  const Ledger::Paid paid = ledger_->pay(quota, encoder);
  if (paid.in_full && sweep_left_ == 0 && !is_behind_) is_catching_up_ = false;
  ledger_->end_tick(encoder);
  const std::size_t headers = encoder.header_size();
  encoder.finish(state, sizes);

  // What could not wait is not charged, or a stream of it would starve everything else.
  const std::size_t size = state.size() + (lane() != nullptr ? lane()->sent_bytes() : 0);
  const bool is_all_paid = paid.bytes != 0 && size <= paid.bytes + headers;
  if (budget_ != 0) allowance_ -= static_cast<std::int64_t>(is_all_paid ? size : paid.bytes);
  is_synchronized_ = is_synchronized_ || (!awaits_load_ && first_sweep_left_ == 0 && ledger_->counted_arrivals() == 0);
}

bool View::could_share() const {
  return budget_ == 0 && !is_catching_up_ && survey_.now >= unshared_until_ && !sight_.is_filtered() &&
         survey_.hides_nothing() && (!ledger_ || (ledger_->mirrors_server() && ledger_->owes_nothing()));
}

void View::find_candidates() {
  if (sight_.has_shapes()) sight_.find_crossings(*survey_.index, candidates_);
  const std::span<const std::uint32_t> touched = survey_.journal.touched();
  if (!sight_.is_local()) candidates_.insert(candidates_.end(), touched.begin(), touched.end());
}

void View::start_afresh() {
  is_catching_up_ = true;
  ledger_->list_known(candidates_);
  sweep_left_ = sweep_size_ = survey_.journal.replica().slot_count();
  nearby_.reset();
  if (sight_.is_filtered() && !sight_.has_queries()) {
    nearby_.emplace();
  } else if (sight_.is_local() &&
             sight_.count_near(*survey_.index) <= std::max<std::size_t>(survey_.pace, sweep_size_ / 2)) {
    // Listing is not paced, so it is done only where it spares the sweep most of its work.
    sight_.find_contents(*survey_.index, nearby_.emplace());
    std::ranges::sort(*nearby_);
  }
  first_sweep_left_ = std::min(first_sweep_left_, sweep_left_);
  // A hash table's order would show in the bytes, and make the differences between ids large.
  std::ranges::sort(candidates_);
}

void View::sweep(TickEncoder& encoder) {
  const auto pass = [this](std::uint32_t slots) {
    sweep_cursor_ += slots;
    sweep_left_ -= slots;
    first_sweep_left_ -= std::min(first_sweep_left_, slots);
  };
  for (std::size_t count = 0; sweep_left_ != 0;) {
    if (sweep_cursor_ >= sweep_size_) sweep_cursor_ = 0;
    if (const std::uint32_t far = next_to_sweep() - sweep_cursor_; far != 0) {
      pass(std::min(far, sweep_left_));
      continue;
    }
    if (count++ == survey_.pace) return;
    ledger_->consider(sweep_cursor_, encoder);
    pass(1);
  }
  nearby_.reset();
}

std::uint32_t View::next_to_sweep() const {
  if (!nearby_) return sweep_cursor_;
  const auto next = std::ranges::lower_bound(*nearby_, sweep_cursor_);
  return next != nearby_->end() ? *next : sweep_size_;
}

}  // namespace mayfly::detail
