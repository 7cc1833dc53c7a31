#include "contact_tracker.h"

#include <algorithm>
#include <cmath>

namespace mayfly::detail {
namespace {

bool is_undisturbed(const ColliderState* occupant) { return occupant != nullptr && !occupant->has_changed; }
bool is_sleeper(const ColliderState* occupant) { return occupant != nullptr && occupant->is_asleep; }

void wake_sleepers(World& world, std::initializer_list<const ColliderState*> occupants) {
  for (const ColliderState* occupant : occupants) {
    if (is_sleeper(occupant)) world.write<Body>(occupant->entity).sleeping = false;
  }
}

}  // namespace

Contact make_contact(Entity other, const Overlap& overlap) {
  const Vec2 normal = overlap.normal;
  const Side across = normal.x < 0 ? Side::Left : Side::Right;
  const Side upright = normal.y < 0 ? Side::Top : Side::Bottom;
  return {other, std::abs(normal.x) >= std::abs(normal.y) ? across : upright, normal, -normal * overlap.depth};
}

void ContactTracker::Lists::add(const Entry& entry) {
  const auto [first, second] = entry.pair;
  pending_.emplace_back(first, make_contact(second, entry.overlap));
  pending_.emplace_back(second, make_contact(first, {-entry.overlap.normal, entry.overlap.depth}));
}

template <class List>
void ContactTracker::Lists::attach(World& world) {
  std::ranges::sort(pending_, {}, [](const auto& item) { return std::pair(item.first, item.second.other); });
  contacts_.resize(pending_.size());
  for (std::size_t first = 0, end = 0; first < pending_.size(); first = end) {
    const Entity owner = pending_[first].first;
    for (; end < pending_.size() && pending_[end].first == owner; ++end) contacts_[end] = pending_[end].second;
    if (world.exists(owner)) world.add(owner, List{ContactList({&contacts_[first], end - first})});
  }
  pending_.clear();
}

void ContactTracker::note(const ColliderState& first, const ColliderState& second, const Overlap& overlap) {
  const bool is_solid = first.type != BodyType::Passive && second.type != BodyType::Passive;
  const Vec2 normal = first.entity < second.entity ? overlap.normal : -overlap.normal;
  noted_.push_back({std::minmax(first.entity, second.entity), noted_.size(), {normal, overlap.depth}, is_solid});
}

void ContactTracker::publish(World& world, const Space& space) {
  std::ranges::sort(noted_, {}, [](const Entry& entry) { return std::pair(entry.pair, entry.order); });
  noted_.erase(std::ranges::unique(noted_, {}, &Entry::pair).begin(), noted_.end());

  before_.swap(now_);
  now_.clear();
  auto old = before_.begin();
  for (const Entry& entry : noted_) {
    while (old != before_.end() && old->pair < entry.pair) miss(world, space, *old++);
    const bool is_new = old == before_.end() || old->pair != entry.pair;
    if (!is_new) ++old;
    find_again(world, space, entry, is_new);
  }
  while (old != before_.end()) miss(world, space, *old++);
  noted_.clear();

  pre_.attach<PreCollisions>(world);
  post_.attach<PostCollisions>(world);
  starts_.attach<CollisionStarts>(world);
  ends_.attach<CollisionEnds>(world);
}

void ContactTracker::find_again(World& world, const Space& space, const Entry& entry, bool is_new) {
  now_.push_back(entry);
  pre_.add(entry);
  if (is_new) starts_.add(entry);
  if (!entry.is_solid) return;
  post_.add(entry);
  const ColliderState* first = space.find(entry.pair.first);
  const ColliderState* second = space.find(entry.pair.second);
  if (is_new || !is_undisturbed(first) || !is_undisturbed(second)) wake_sleepers(world, {first, second});
}

void ContactTracker::miss(World& world, const Space& space, const Entry& entry) {
  const ColliderState* first = space.find(entry.pair.first);
  const ColliderState* second = space.find(entry.pair.second);
  if (entry.is_solid && (is_sleeper(first) || is_sleeper(second))) {
    // A sleeping body does not sink into its support, so no overlap is found. Keep the contact anyway.
    if (is_undisturbed(first) && is_undisturbed(second)) return now_.push_back(entry);
    wake_sleepers(world, {first, second});
  }
  ends_.add(entry);
}

}  // namespace mayfly::detail
