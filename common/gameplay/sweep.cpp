#include "sweep.h"

#include <cmath>

#include "overlap.h"

namespace mayfly::detail {
namespace {

void keep_earlier(std::optional<Impact>& first, const Impact& other) {
  if (other.fraction <= 1 && (!first || other.fraction < first->fraction)) first = other;
}

void enter_faces(Vec2 point, Vec2 step, const Hull& hull, double padding, std::optional<Impact>& first) {
  for (std::size_t face = 0; face < hull.faces().size(); ++face) {
    const Vec2 normal = hull.normals[face];
    const double gap = glm::dot(point - hull.points[face], normal) - padding;
    const double closing = -glm::dot(step, normal);
    if (gap < 0 || closing <= 0) continue;
    const Vec2 edge = hull.points[(face + 1) % hull.count] - hull.points[face];
    const double along = glm::dot(point + step * (gap / closing) - hull.points[face], edge) / glm::dot(edge, edge);
    // Extend each face slightly, or rounding could let a point slip between two faces.
    constexpr double overhang = 1e-9;
    if (along >= -overhang && along <= 1 + overhang) keep_earlier(first, {gap / closing, -normal});
  }
}

void enter_circle(Vec2 point, Vec2 step, Vec2 centre, double radius, std::optional<Impact>& first) {
  const double length = glm::length(step);
  const Vec2 direction = step / length;
  const double ahead = glm::dot(centre - point, direction);
  const double aside = cross(direction, centre - point);
  if (ahead <= 0 || std::abs(aside) >= radius) return;
  const double distance = std::max(ahead - std::sqrt(radius * radius - aside * aside), 0.0);
  keep_earlier(first, {distance / length, glm::normalize(centre - point - direction * distance)});
}

/// `point` is relative to the hull, and outside it.
void enter(Vec2 point, Vec2 step, const Hull& hull, double padding, std::optional<Impact>& first) {
  enter_faces(point, step, hull, padding, first);
  if (padding == 0) return;
  for (const Vec2 corner : hull.corners()) enter_circle(point, step, corner, padding, first);
}

Hull without_skin(Hull hull) {
  for (std::size_t corner = 0; corner < hull.count; ++corner) {
    hull.points[corner] += (hull.centre - hull.points[corner]) * sweep_skin;
  }
  hull.radius *= 1 - sweep_skin;
  return hull;
}

bool contains(const Hull& hull, Vec2 point) {
  for (std::size_t face = 0; face < hull.faces().size(); ++face) {
    if (glm::dot(point - hull.points[face], hull.normals[face]) >= 0) return false;
  }
  return hull.count > 1 || glm::distance(point, hull.centre) < hull.radius;
}

}  // namespace

std::optional<Impact> sweep(const Hull& moving, Vec2 step, const Hull& obstacle) {
  const Hull core = without_skin(moving);
  if (const std::optional<Overlap> overlap = find_overlap(core, obstacle)) {
    const bool goes_deeper = glm::dot(step, overlap->normal) > 1e-9 * glm::length(step);
    return goes_deeper ? std::optional(Impact{0, overlap->normal}) : std::nullopt;
  }
  // Convex shapes first meet at a corner of one or of the other.
  const Vec2 apart = core.position - obstacle.position;
  const double padding = core.radius + obstacle.radius;
  std::optional<Impact> first;
  for (const Vec2 corner : obstacle.corners()) enter(corner - apart, -step, core, padding, first);
  if (first) first->normal = -first->normal;
  for (const Vec2 corner : core.corners()) enter(corner + apart, step, obstacle, padding, first);
  return first;
}

std::optional<Impact> sweep(Vec2 point, Vec2 step, const Hull& obstacle) {
  const bool is_still = glm::length(step) == 0;
  if (contains(obstacle, point - obstacle.position)) return Impact{0, is_still ? Vec2{1, 0} : glm::normalize(step)};
  std::optional<Impact> first;
  if (!is_still) enter(point - obstacle.position, step, obstacle, obstacle.radius, first);
  return first;
}

}  // namespace mayfly::detail
