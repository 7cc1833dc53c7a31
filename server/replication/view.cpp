#include "view.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mayfly::detail {

void View::set_interest(PeerInterest interest) {
  ++interest_version_;
  // A client that is already synchronized does not wait for the load, which would only hide the world for a moment.
  const bool was_waiting = std::exchange(awaits_load_, interest.awaits_load && !is_synchronized_);
  const bool is_filtered = interest.is_filtered || awaits_load_;
  if (was_waiting && replication_) {
    first_sweep_left_ = ~0U;
    replication_->count_arrivals(true);
  }
  if (!is_filtered && !filter_.is_filtered()) return;
  filter_.set_queries(std::move(interest.queries), is_filtered);
  needs_rescan_ = true;
}

bool View::shows(std::uint32_t slot, std::uint32_t component) const {
  const std::optional<InterestFilter::Match> match =
      filter_.match(slot, replication_ ? replication_->margins_of(slot) : 0);
  return match && (component == 0 || match->period_of(component));
}

bool View::begin_tick(bool is_behind, LaneStatus lane, DatagramRowState::Outbox& outbox, TickEncoder& encoder) {
  is_behind_ = is_behind;
  const bool has_lost_budget = std::exchange(had_budget_, budget_ != 0) && budget_ == 0;
  if (has_lost_budget && replication_) {
    unshared_until_ = context_.now + std::chrono::seconds{1};
    replication_->forget_budget(encoder);
  }
  is_catching_up_ = is_catching_up_ || is_behind;
  if (is_behind) unshared_until_ = context_.now + std::chrono::seconds{5};
  if (is_synchronized_ && lane == LaneStatus::Closed && could_share()) {
    replication_.reset();
    candidates_.clear();
    needs_rescan_ = false;
    return false;
  }

  if (!replication_) {
    replication_.emplace(context_, filter_);
    is_synchronized_ ? replication_->assume_whole_world() : replication_->count_arrivals(true);
  }
  if (filter_.is_filtered()) replication_->use_client_places();

  replication_->begin_tick(lane, outbox, budget_ != 0);
  filter_.follow_anchors();
  filter_.forget_family();
  std::exchange(needs_rescan_, false) ? start_rescan() : find_candidates();
  consider_candidates(encoder);
  if (!is_behind) sweep(encoder);
  if (first_sweep_left_ == 0) replication_->count_arrivals(false);
  replication_->take_changes(is_behind || budget_ != 0, encoder);
  replication_->flush_new_links(encoder);
  return true;
}

bool View::reveal(std::uint32_t slot, std::uint32_t component, TickEncoder& encoder) {
  if (sweep_left_ != 0 && !replication_->knows(slot)) replication_->consider(slot, encoder);
  if (!replication_->knows(slot) || !shows(slot, component)) return false;
  replication_->flush_entity(slot, encoder);
  return true;
}

void View::end_tick(TickEncoder& encoder, ByteWriter& state, std::vector<TickEncoder::TableSize>* sizes) {
  ClientReplicationState::Quota quota{std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::size_t>::max(),
                                      budget_ != 0};
  if (is_catching_up_) {
    quota.bytes = is_behind_ ? 0 : max_paced_bytes;
    quota.entities = context_.pace;
  }
  if (budget_ != 0) {
    budget_left_ = std::min(budget_left_ + budget_, budget_);
    quota.bytes = std::min(quota.bytes, budget_left_);
  }
  const ClientReplicationState::BacklogResult progress = replication_->send_backlog(quota, encoder);
  if (progress.is_complete && sweep_left_ == 0 && !is_behind_) is_catching_up_ = false;
  replication_->end_tick(encoder);
  const std::size_t headers = encoder.header_size();
  encoder.finish(state, sizes);

  // Urgent data is not charged to the budget, or a steady stream of it would starve the backlog.
  const std::size_t size = state.size() + (lane() != nullptr ? lane()->whole_bytes() : 0);
  const bool is_all_backlog = progress.bytes != 0 && size <= progress.bytes + headers;
  if (budget_ != 0) budget_left_ -= static_cast<std::int64_t>(is_all_backlog ? size : progress.bytes);
  is_synchronized_ =
      is_synchronized_ || (!awaits_load_ && first_sweep_left_ == 0 && replication_->counted_arrivals() == 0);
}

bool View::could_share() const {
  return budget_ == 0 && !is_catching_up_ && context_.now >= unshared_until_ && !filter_.is_filtered() &&
         context_.hides_nothing() && context_.public_rows.have_server_places() &&
         (!replication_ || (replication_->uses_public_places() && replication_->has_no_backlog()));
}

void View::find_candidates() {
  if (filter_.has_shapes()) filter_.find_crossings(*context_.index, candidates_);
  const std::span<const std::uint32_t> touched = context_.journal.touched();
  if (!filter_.is_local()) candidates_.insert(candidates_.end(), touched.begin(), touched.end());
  for (const std::uint32_t slot : context_.hierarchy().touched_relatives()) {
    if (filter_.is_local() && replication_->knows(slot)) candidates_.push_back(slot);
  }
}

void View::consider_candidates(TickEncoder& encoder) {
  constexpr std::size_t prefetched_at_once = 16;
  for (std::span<const std::uint32_t> rest = candidates_; !rest.empty();) {
    const std::span<const std::uint32_t> some = rest.first(std::min(rest.size(), prefetched_at_once));
    context_.journal.replica().prefetch_entities(some);
    for (const std::uint32_t slot : some) replication_->consider(slot, encoder);
    rest = rest.subspan(some.size());
  }
  candidates_.clear();
}

void View::start_rescan() {
  is_catching_up_ = true;
  replication_->list_known(candidates_);
  sweep_left_ = sweep_size_ = context_.journal.replica().slot_count();
  nearby_.reset();
  if (filter_.is_filtered() && !filter_.has_queries()) {
    nearby_.emplace();
  } else if (filter_.is_local() &&
             filter_.count_near(*context_.index) <= std::max<std::size_t>(context_.pace, sweep_size_ / 2)) {
    // Listing nearby entities is not spread over ticks, so do it only when it saves most of the sweep.
    filter_.find_contents(*context_.index, nearby_.emplace());
    std::ranges::sort(*nearby_);
  }
  first_sweep_left_ = std::min(first_sweep_left_, sweep_left_);
  // Sort, or hash table order would leak into the output, and make the deltas between ids large.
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
    if (count++ == context_.pace) return;
    replication_->consider(sweep_cursor_, encoder);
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
