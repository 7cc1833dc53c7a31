#include "debug_marks.h"

#include <map>

#include "base/printable.h"
#include "mayfly/gameplay/collision.h"
#include "world/replicator.h"

namespace mayfly::detail {
namespace {

constexpr Seconds flash_time{0.25};
constexpr double label_size = 11;

Color color_of(const Body* body) {
  if (body == nullptr || body->type == BodyType::Fixed) return rgb(0x4FC3F7);
  if (body->sleeping || body->type == BodyType::PreventCollision) return rgb(0x9E9E9E);
  return rgb(body->type == BodyType::Active ? 0x69F0AE : 0xFFD740);
}

Vec2 flattened(const Point& point, Plane plane) { return {point.x, plane == Plane::XZ ? point.z : point.y}; }

}  // namespace

void DebugMarks::note_updates() {
  Replicator& replicator = WorldAccess::replicator(world_);
  const Replica* replica = replicator.projection().replica();
  if (replica == nullptr) return;
  for (const ComponentType& type : replica->model().components()) {
    ComponentChannel* channel = replicator.channels().component(type.id);
    if (channel == nullptr) continue;
    const Pool& updated = channel->updates().pool();
    for (std::uint32_t slot = 0; slot < updated.slot_count(); ++slot) flashes_[updated.entity_at(slot)] = {};
  }
}

void DebugMarks::draw(const DebugOptions& shows, Seconds dt) {
  if (shows.interest) {
    for (auto [entity, interest] : world_.query<Interest>()) {
      for (const InterestQuery& query : interest.queries) {
        draw_shapes(query.constraint, world_.find<Transform>(entity), shows.plane);
      }
    }
  }
  if (shows.colliders) draw_colliders();
  shows.velocities ? draw_velocities(dt) : velocities_.clear();
  draw_flashes(dt);
  if (shows.ids || shows.authority) draw_labels(shows);
}

void DebugMarks::draw_colliders() {
  constexpr double hairline = 1e-9;
  for (auto [entity, collider, transform] : world_.query<Collider, Transform>()) {
    Drawing drawing{.color = color_of(world_.find<Body>(entity)), .offset = collider.offset, .outline = hairline};
    std::visit([&drawing](const auto& figure) { drawing.form = figure; }, collider.figure);
    painter_.paint(drawing, seen_by(graphics_, transform));
  }
}

void DebugMarks::draw_velocities(Seconds dt) {
  constexpr Seconds averaging_time{0.1};
  std::erase_if(velocities_, [this](const auto& drift) { return !world_.has<Transform>(drift.first); });
  for (auto [entity, transform] : world_.query<Transform>()) {
    auto& [position, velocity] =
        velocities_.try_emplace(entity, VelocityEstimate{transform.position, {}}).first->second;
    const Vec2 step = transform.position - std::exchange(position, transform.position);
    velocity += (step - velocity * dt.count()) / std::max(dt, averaging_time).count();
    if (const auto* motion = world_.find<Motion>(entity)) velocity = motion->velocity;
    const Vec2 from = graphics_.to_screen(position);
    const Vec2 arrow = graphics_.to_screen(position + velocity / 4.0) - from;
    if (glm::length(arrow) >= 1) painter_.paint({Line{arrow, 2}, rgb(0xFF80AB), from});
  }
}

void DebugMarks::draw_flashes(Seconds dt) {
  for (auto flash = flashes_.begin(); flash != flashes_.end();) {
    auto& [entity, age] = *flash;
    if (const auto* transform = world_.find<Transform>(entity)) {
      const Color color = rgb(0xFFFFFF, static_cast<float>(1 - age / flash_time));
      painter_.paint({Circle{6 + 10 * (age / flash_time)}, color, graphics_.to_screen(transform->position), 1.5});
    }
    age += dt;
    flash = age < flash_time ? std::next(flash) : flashes_.erase(flash);
  }
}

void DebugMarks::draw_labels(const DebugOptions& shows) {
  for (auto [entity, transform] : world_.query<Transform>()) {
    const std::uint64_t id = world_.id_of(entity).value;
    Vec2 at = graphics_.to_screen(transform.position);
    constexpr double label_reach = 200;
    if (id == 0 || !may_show({Circle{label_reach}}, {at}, graphics_.renderer().size())) continue;
    at.y += label_size;
    const auto write = [&](std::string text, Color color) {
      at.y += label_size + 1;
      painter_.paint({Text{std::move(text), label_size}, color, at});
    };
    if (shows.ids) write("#" + std::to_string(id), rgb(0xE0E0E0));
    if (!shows.authority) continue;
    for (std::string& line : describe_writers(entity)) write(std::move(line), rgb(0x69F0AE));
  }
}

std::vector<std::string> DebugMarks::describe_writers(Entity entity) const {
  Replicator& replicator = WorldAccess::replicator(world_);
  const Projection& projection = replicator.projection();
  std::map<std::string, std::string> components_by_writer;
  for (const RowRef row : projection.replica()->rows_of(world_.id_of(entity).value)) {
    std::string writer;
    if (Host* host = replicator.host()) {
      const Entity holder = host->holder_of(row);
      if (holder == world_.connection()) continue;
      writer = printable(world_.get<Connection>(holder).identity.name);
    } else {
      const SlotState* state = projection.state_of(row);
      if (state == nullptr || state->authority == Authority::NotAuthoritative) continue;
      writer = state->authority == Authority::LossImminent ? "handing over" : "mine";
    }
    const std::string& name = projection.replica()->type(row).name;
    components_by_writer[writer] += " " + name.substr(name.rfind('.') + 1);
  }
  std::vector<std::string> lines;
  lines.reserve(components_by_writer.size());
  for (const auto& [writer, components] : components_by_writer)
    lines.emplace_back(writer).append(":").append(components);
  return lines;
}

void DebugMarks::draw_shapes(const Constraint& constraint, const Transform* anchor, Plane plane) {
  const auto draw_shape = [&](const auto& shape, auto form) {
    if (shape.relative && anchor == nullptr) return;
    const Vec2 centre = flattened(shape.center, plane) + (shape.relative ? anchor->position : Vec2{});
    painter_.paint({form, rgb(0xB388FF), {}, 1.5 / graphics_.camera.zoom}, seen_by(graphics_, {centre}));
  };
  if (constraint.sphere) draw_shape(*constraint.sphere, Circle{constraint.sphere->radius});
  if (constraint.box) draw_shape(*constraint.box, Rect{flattened(constraint.box->size, plane)});
  if (constraint.cylinder && plane == Plane::XZ) draw_shape(*constraint.cylinder, Circle{constraint.cylinder->radius});
  if (constraint.cylinder && plane == Plane::XY) {
    // Seen from the side, a cylinder is an infinite vertical band.
    Cylinder band = *constraint.cylinder;
    band.center.y = graphics_.camera.position.y - (band.relative && anchor != nullptr ? anchor->position.y : 0);
    draw_shape(band, Rect{{2 * band.radius, 2 * glm::length(graphics_.renderer().size()) / graphics_.camera.zoom}});
  }
  for (const std::span parts : detail::parts_of(constraint)) {
    for (const Constraint& part : parts) draw_shapes(part, anchor, plane);
  }
}

}  // namespace mayfly::detail
