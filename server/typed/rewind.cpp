#include "mayfly/rewind.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "room/tick_processor.h"
#include "server_access.h"

namespace mayfly {
namespace {

bool is_descendant(const World& world, Entity entity, Entity ancestor) {
  for (int depth = 0; entity && entity != ancestor && depth < max_parent_depth; ++depth)
    entity = parent_of(world, entity);
  return entity && entity == ancestor;
}

/// Appends the slots of the entities within `radius` of the segment, and some others.
void list_near_segment(detail::TickContext& context, const Position& from, const Vec3& way, double radius,
                       std::vector<std::uint32_t>& slots) {
  // One box around a long diagonal would cover much of the world.
  constexpr double most_pieces = 64;
  const int pieces = static_cast<int>(std::min(length(way) / std::max(context.cell_size, 2 * radius), most_pieces)) + 1;
  const Vec3 step = way / pieces;
  const detail::Region box(Cuboid{{std::abs(step.x), std::abs(step.y), std::abs(step.z)}}, radius);
  for (int piece = 0; piece < pieces; ++piece) {
    const Position middle = from + step * (piece + 0.5);
    context.index->find_near(box, {middle.x, middle.y, middle.z}, slots);
  }
}

double distance_to_segment(const Vec3& point, const Vec3& way) {
  const double along = dot(way, way) > 0 ? std::clamp(dot(point, way) / dot(way, way), 0.0, 1.0) : 0;
  return length(point - way * along);
}

}  // namespace

RewindSystem::RewindSystem(Server& server, HistoryOptions<Position> options)
    : server_(server),
      history_(server, *this, detail::state_type<Position>,
               detail::RowConverter<Position>(server.world()).to_rows(std::move(options.teleports)), options.window,
               options.allowance, std::bind_front(&RewindSystem::list_entities, this)) {
  detail::ServerAccess::processor(server).context().index.is_wanted = true;
}

void RewindSystem::list_entities(std::vector<Entity>& entities) {
  reach_ = 0;
  for (auto [entity, hitbox] : server_.world().query<Hitbox>()) {
    entities.push_back(entity);
    reach_ = std::fmax(reach_, hitbox.reach());
  }
}

std::optional<WorldPose> Rewind::pose_of(Entity entity) const { return system_.history_.pose_of(entity, moment_); }

std::vector<Rewind::Candidate> Rewind::find_near(const Position& from, const Position& to, double radius,
                                                 const HitFilter& filter) const {
  const World& world = system_.server_.world();
  detail::TickContext& context = detail::ServerAccess::processor(system_.server_).context();
  const Vec3 way = to - from;
  // The last term covers rounding to floats and to the precision.
  const double margin =
      radius + system_.reach_ + system_.history_.longest_move_since(moment_) + 1e-6 * length(way) + 0.1;
  if (!context.index || !std::isfinite(length(way) + radius + from.x + from.y + from.z) || radius < 0) return {};

  std::vector<std::uint32_t> slots;
  list_near_segment(context, from, way, std::min(margin, 1e30), slots);
  std::vector<Entity> entities;
  system_.history_.list_jumpers(entities);
  const detail::Journal& journal = context.journal;
  for (const std::uint32_t slot : slots) {
    const Entity entity = world.entity_with({journal.replica().record(slot).id});
    const std::optional<detail::Locator::Row> row = entity ? context.locator.row_of(slot) : std::nullopt;
    if (!row) continue;
    // A row that has been written in this tick is no longer where the history last saw it.
    const Point now = context.locator.at_place(row->place);
    if (context.journal.table(context.locator.table()).has(row->place, detail::TableJournal::Written) ||
        distance_to_segment(Position{now.x, now.y, now.z} - from, way) <= margin)
      entities.push_back(entity);
  }
  for (std::size_t index = entities.size(); index-- > 0;) system_.history_.list_attached(entities[index], entities);
  std::erase_if(entities, [&world](Entity entity) { return !world.has<Hitbox>(entity); });
  std::ranges::sort(entities, {}, [&world](Entity entity) { return world.id_of(entity).value; });
  entities.erase(std::ranges::unique(entities).begin(), entities.end());

  std::vector<Candidate> candidates;
  for (const Entity entity : entities) {
    const auto* hitbox = world.find<Hitbox>(entity);
    if ((hitbox->category & filter.mask) == 0 || is_descendant(world, entity, filter.ignore)) continue;
    if (const std::optional<WorldPose> pose = pose_of(entity)) candidates.push_back({entity, hitbox, *pose});
  }
  return candidates;
}

std::optional<Hit> Rewind::cast_ray(const Position& from, const Position& to, const HitFilter& filter) const {
  std::optional<Hit> nearest;
  for (const auto& [entity, hitbox, pose] : find_near(from, to, 0, filter)) {
    const std::optional<Hit> hit = mayfly::cast_ray(from, to, *hitbox, pose);
    if (hit && (!nearest || hit->distance < nearest->distance)) (nearest = hit)->entity = entity;
  }
  return nearest;
}

std::vector<Entity> Rewind::overlap_sphere(const Position& center, double radius, const HitFilter& filter) const {
  std::vector<Entity> entities;
  for (const auto& [entity, hitbox, pose] : find_near(center, center, radius, filter)) {
    if (overlaps_sphere(center, radius, *hitbox, pose)) entities.push_back(entity);
  }
  return entities;
}

std::vector<Entity> Rewind::overlap_box(const WorldPose& box, const Vec3& size, const HitFilter& filter) const {
  std::vector<Entity> entities;
  for (const auto& [entity, hitbox, pose] : find_near(box.position, box.position, length(size) / 2, filter)) {
    if (overlaps_box(box, size, *hitbox, pose)) entities.push_back(entity);
  }
  return entities;
}

}  // namespace mayfly
