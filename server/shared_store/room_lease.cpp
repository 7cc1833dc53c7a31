#include "room_lease.h"

#include <algorithm>
#include <utility>

#include "base/random_id.h"

namespace mayfly::detail {
namespace {

/// Positive in a signed column.
std::uint64_t random_key_number() { return random_number() >> 1U | 1U; }

}  // namespace

bool RoomLease::has_demands() const {
  const std::scoped_lock lock(mutex_);
  return !demands_.empty();
}

auto RoomLease::take_demands() -> std::vector<Demand> {
  const std::scoped_lock lock(mutex_);
  return std::exchange(demands_, {});
}

void RoomLease::listen(std::function<void()> on_news) {
  const std::scoped_lock lock(mutex_);
  on_news_ = std::move(on_news);
}

void RoomLease::demand(Demand demand) {
  const std::scoped_lock lock(mutex_);
  // A demand is repeated until it is met, and a paused room takes none.
  if (std::ranges::count(demands_, demand.entity, &Demand::entity) == 0) demands_.push_back(std::move(demand));
  if (on_news_) on_news_();
}

void RoomLease::lose() {
  const std::scoped_lock lock(mutex_);
  if (!is_lost_.exchange(true) && on_news_) on_news_();
}

void RoomLease::end(IdRange unused) {
  is_lost_ = true;
  registry_->remove(epoch_, unused);
}

LeaseRegistry::LeaseRegistry() : host_(random_key_number()) {}

void LeaseRegistry::set_on_end(OnEnd on_end) {
  const std::scoped_lock lock(mutex_);
  on_end_ = std::move(on_end);
}

std::shared_ptr<RoomLease> LeaseRegistry::add() {
  auto lease = std::make_shared<RoomLease>(shared_from_this(), random_key_number());
  const std::scoped_lock lock(mutex_);
  leases_[lease->epoch()] = lease;
  return lease;
}

void LeaseRegistry::remove(std::uint64_t epoch, IdRange unused) {
  const std::scoped_lock lock(mutex_);
  if (leases_.erase(epoch) != 0 && on_end_) on_end_(epoch, unused);
}

bool LeaseRegistry::contains(std::uint64_t epoch) const {
  const std::scoped_lock lock(mutex_);
  return leases_.contains(epoch);
}

std::vector<std::shared_ptr<RoomLease>> LeaseRegistry::all() const {
  std::vector<std::shared_ptr<RoomLease>> leases;
  const std::scoped_lock lock(mutex_);
  for (const auto& [epoch, weak] : leases_) {
    if (std::shared_ptr<RoomLease> lease = weak.lock()) leases.push_back(std::move(lease));
  }
  return leases;
}

void LeaseRegistry::redirect_demands(std::function<bool(const RoomLease::Demand&)> redirect) {
  const std::scoped_lock lock(mutex_);
  redirect_ = std::move(redirect);
}

bool LeaseRegistry::redirect(const RoomLease::Demand& demand) const {
  const std::scoped_lock lock(mutex_);
  return redirect_ && redirect_(demand);
}

void LeaseRegistry::deliver(RoomLease::Demand demand) const {
  std::shared_ptr<RoomLease> lease;
  if (const std::scoped_lock lock(mutex_); leases_.contains(demand.epoch)) lease = leases_.at(demand.epoch).lock();
  if (lease) lease->demand(std::move(demand));
}

}  // namespace mayfly::detail
