#include "slider.h"

#include <algorithm>
#include <tuple>

namespace mayfly::detail {
namespace {

constexpr int max_deflections = 4;
constexpr int max_push_rounds = 8;

auto order_of(double key, Vec2 normal, const ColliderState& wall) {
  const Bounds bounds = wall.hull.bounds();
  return std::tuple(key, normal.x, normal.y, bounds.lower.x, bounds.lower.y, bounds.upper.x, bounds.upper.y);
}

}  // namespace

std::span<const Slider::Push> Slider::slide(const ColliderState* owner, Hull& hull, CollisionGroup group, Vec2 step) {
  owner_ = owner;
  pushes_.clear();
  if (glm::length(step) > hull.inner_radius) {
    sweep_along(hull, group, step);
  } else {
    hull.position += step;
  }
  for (int round = 0; round < max_push_rounds && push_out(hull, group);) ++round;
  return pushes_;
}

void Slider::sweep_along(Hull& hull, CollisionGroup group, Vec2 step) {
  for (int deflection = 0; deflection < max_deflections && glm::length(step) > 0; ++deflection) {
    ColliderState* hit = nullptr;
    Impact first;
    space_.each_near(owner_, Space::Layer::Walls, group, hull.bounds().swept(step), [&](ColliderState& wall) {
      const std::optional<Impact> impact = sweep(hull, step, wall.hull);
      if (!impact) return;
      if (hit != nullptr &&
          order_of(first.fraction, first.normal, *hit) <= order_of(impact->fraction, impact->normal, wall))
        return;
      hit = &wall;
      first = *impact;
    });
    if (hit == nullptr) {
      hull.position += step;
      return;
    }
    // Back out by half the skin, so that the next sweep starts clear of this wall.
    const Vec2 taken = step * first.fraction - first.normal * (hull.inner_radius * sweep_skin / 2);
    hull.position += taken;
    step -= taken;
    const double blocked = glm::dot(step, first.normal);
    step -= first.normal * blocked;
    note(*hit, {first.normal, blocked});
  }
}

bool Slider::push_out(Hull& hull, CollisionGroup group) {
  overlaps_.clear();
  space_.each_near(owner_, Space::Layer::Walls, group, hull.bounds(), [&](ColliderState& wall) {
    if (const std::optional<Overlap> overlap = find_overlap(hull, wall.hull)) overlaps_.push_back({&wall, *overlap});
  });
  // Deepest first. At a seam between tiles, the next tile's shallow overlap would otherwise push the hull backwards.
  std::ranges::sort(overlaps_, {},
                    [](const Push& push) { return order_of(-push.overlap.depth, push.overlap.normal, *push.wall); });

  const Vec2 start = hull.position;
  for (const auto& [wall, found] : overlaps_) {
    if (const std::optional<Overlap> overlap = hull.position == start ? found : find_overlap(hull, wall->hull)) {
      hull.position -= overlap->normal * overlap->depth;
      note(*wall, *overlap);
    } else if (glm::distance(start - hull.position, found.normal * found.depth) <= found.depth * 1e-6) {
      // Another wall has already made the same push, as when a body stands on two tiles. Still report the contact.
      note(*wall, found);
    }
  }
  return !overlaps_.empty();
}

void Slider::note(ColliderState& wall, const Overlap& overlap) {
  const auto earlier = std::ranges::find(pushes_, &wall, &Push::wall);
  if (earlier == pushes_.end()) {
    pushes_.push_back({&wall, overlap});
  } else {
    earlier->overlap.depth += overlap.depth * glm::dot(overlap.normal, earlier->overlap.normal);
  }
}

}  // namespace mayfly::detail
