#include "expected_view.h"

#include <algorithm>
#include <cmath>

#include "room/tick_processor.h"
#include "schema/row_codec.h"
#include "server/server_access.h"

namespace mayfly::detail {
namespace {

/// The offset from the shape's centre to the point. Unset if either has no position.
template <class Shape>
std::optional<Point> offset_from(const Shape& shape, const std::optional<Point>& anchor,
                                 const std::optional<Point>& point) {
  if (!point || (shape.relative && !anchor)) return std::nullopt;
  const Point origin = shape.relative ? *anchor : Point{};
  const Point center{origin.x + shape.center.x, origin.y + shape.center.y, origin.z + shape.center.z};
  if (std::isnan(center.y)) return std::nullopt;
  return Point{point->x - center.x, point->y - center.y, point->z - center.z};
}

bool is_within(double squared_distance, double radius) { return radius >= 0 && squared_distance <= radius * radius; }

bool contains(const Sphere& sphere, const Point& at, double margin) {
  return is_within(at.x * at.x + at.z * at.z + at.y * at.y, sphere.radius + margin);
}
bool contains(const Cylinder& cylinder, const Point& at, double margin) {
  return is_within(at.x * at.x + at.z * at.z, cylinder.radius + margin);
}
bool contains(const Cuboid& box, const Point& at, double margin) {
  return std::abs(at.x) <= box.size.x / 2 + margin && std::abs(at.y) <= box.size.y / 2 + margin &&
         std::abs(at.z) <= box.size.z / 2 + margin;
}

}  // namespace

template <class T>
std::optional<T> ExpectedView::read(std::uint64_t entity) const {
  const std::optional<RowRef> row = replica_.find(entity, component_id<T>);
  if (!row) return std::nullopt;
  return mayfly::decode<T>(encode_row(replica_.type(*row), replica_.view(*row))).value();
}

ExpectedView::ExpectedView(Server& server, Entity connection)
    : replica_(ServerAccess::processor(server).replica()),
      ties_(ServerAccess::processor(server).ties()),
      fog_(ServerAccess::processor(server).fog()) {
  TickProcessor& processor = ServerAccess::processor(server);
  RemotePeer* client = connection ? processor.client_of(connection) : nullptr;
  if (client == nullptr) return;
  peer_ = client->id();
  identity_ = server.world().get<Connection>(connection).identity;

  for (const auto& [query, anchor] : processor.queries_set_for(*client))
    queries_.push_back({*query, position_of(anchor)});
  for (const auto& [entity, slot] : replica_.entities().items()) {
    if (const std::optional<Interest> interest = read<Interest>(entity)) add_queries_of(entity, *interest);
    if (const auto parent = parent_of(entity, &Parent::own_interest)) children_.emplace(*parent, entity);
  }
  // A client that has ever had a query stays filtered. That fact is not in the world, so it comes from the server.
  is_filtered_ = is_filtered_ || !queries_.empty() || client->view().filter().is_filtered();
}

auto ExpectedView::of(std::uint64_t entity, std::uint32_t component) const -> Visibility {
  if (!peer_ || !replica_.entities().contains(entity)) return Visibility::Hidden;
  if (!may_see(entity) || (is_fogged(entity) && !writes_below(entity))) return Visibility::Hidden;
  if (component != 0 && !may_read(entity, component)) return Visibility::Hidden;
  const std::vector<std::uint64_t> family = family_of(root_of(entity));
  if (!is_filtered_ || std::ranges::any_of(family, [this](std::uint64_t member) { return writes(member); }))
    return Visibility::Shown;

  Visibility visibility = Visibility::Hidden;
  for (const auto& [query, anchor] : queries_) {
    const bool picks =
        component != 0 ? query.components.admits(component) : !query.components.is_set() || !query.components.empty();
    if (!picks) continue;
    for (const std::uint64_t member : family) {
      if (matches(query.constraint, member, anchor, 0)) return Visibility::Shown;
      if (query.margin > 0 && matches(query.constraint, member, anchor, query.margin)) visibility = Visibility::Either;
    }
  }
  return visibility;
}

std::optional<std::uint64_t> ExpectedView::parent_of(std::uint64_t entity, bool Parent::* is_own) const {
  const std::optional<Parent> link = read<Parent>(entity);
  if (!link || (*link).*is_own || !replica_.entities().contains(link->entity.value)) return std::nullopt;
  return link->entity.value;
}

std::uint64_t ExpectedView::root_of(std::uint64_t entity) const {
  for (int depth = 0; depth < max_parent_depth; ++depth)
    entity = parent_of(entity, &Parent::own_interest).value_or(entity);
  return entity;
}

bool ExpectedView::may_see(std::uint64_t entity) const {
  std::optional<std::uint64_t> next = entity;
  for (int depth = 0; next && depth <= max_parent_depth; ++depth, next = parent_of(*next, &Parent::own_access)) {
    if (const std::optional<Access> access = read<Access>(*next); access && !satisfies(identity_, access->read))
      return false;
  }
  return true;
}

// The game's test is not in the world, so its result comes from the server.
bool ExpectedView::is_fogged(std::uint64_t entity) const { return fog_.hides(replica_.entities().at(entity), *peer_); }

bool ExpectedView::writes_below(std::uint64_t entity) const {
  const auto [first, last] = children_.equal_range(entity);
  return writes(entity) || std::any_of(first, last, [this](const auto& link) {
           return !writes(link.second, component_id<Parent>) && writes_below(link.second);
         });
}

std::vector<std::uint64_t> ExpectedView::family_of(std::uint64_t root) const {
  std::vector<std::uint64_t> family{root};
  for (std::size_t next = 0; next < family.size() && family.size() <= children_.size(); ++next) {
    for (auto [child, end] = children_.equal_range(family[next]); child != end; ++child)
      family.push_back(child->second);
  }
  std::erase_if(family,
                [this](std::uint64_t member) { return !may_see(member) || (is_fogged(member) && !writes(member)); });
  return family;
}

std::optional<Point> ExpectedView::location_of(std::uint64_t entity) const {
  const std::uint64_t root = root_of(entity);
  const bool root_counts =
      may_see(root) && (!is_fogged(root) || writes(root)) && may_read(root, component_id<Position>);
  if (root_counts && position_of(root)) return position_of(root);
  return may_read(entity, component_id<Position>) ? position_of(entity) : std::nullopt;
}

void ExpectedView::add_queries_of(std::uint64_t entity, const Interest& interest) {
  const bool is_tied_here = ties_.has(entity, *peer_);
  is_filtered_ = is_filtered_ || is_tied_here;
  for (const InterestQuery& query : interest.queries) {
    const bool applies =
        query.for_writer_of == 0 && ties_.is_tied(entity) ? is_tied_here : writes(entity, query.for_writer_of);
    if (applies) queries_.push_back({query, position_of(entity)});
  }
}

std::optional<Point> ExpectedView::position_of(std::uint64_t entity) const {
  const std::optional<Position> position = read<Position>(entity);
  if (!position || std::isnan(position->x) || std::isnan(position->y) || std::isnan(position->z)) return std::nullopt;
  return Point{position->x, position->y, position->z};
}

bool ExpectedView::writes(std::uint64_t entity, std::uint32_t component) const {
  return std::ranges::any_of(replica_.rows_of(entity), [&](RowRef row) {
    return replica_.info(row).writer == peer_ && (component == 0 || replica_.type(row).id == component);
  });
}

bool ExpectedView::may_read(std::uint64_t entity, std::uint32_t component) const {
  if (!replica_.find(entity, component)) return false;
  const Access access = read<Access>(entity).value_or(Access{});
  if (const auto rules = access.components.find(component); rules != access.components.end() && rules->second.read)
    return satisfies(identity_, *rules->second.read);

  const bool is_private_key = component == component_id<Persistent> && !read<Persistent>(entity)->key.empty() &&
                              !identity_.has(worker_attribute) && !ties_.has(entity, *peer_);
  const bool is_private = component == component_id<Access> || component == component_id<Interest> || is_private_key;
  return !is_private || writes(entity, component);
}

bool ExpectedView::matches(const Constraint& constraint, std::uint64_t entity, const std::optional<Point>& anchor,
                           double margin) const {
  const auto is_inside = [&](const auto& shape) {
    if (!shape) return true;
    const auto offset = offset_from(*shape, anchor, location_of(entity));
    return offset && contains(*shape, *offset, margin);
  };
  const auto matches_part = [&](const Constraint& part) { return matches(part, entity, anchor, margin); };
  // A margin shrinks what is excluded.
  const auto is_excluded_by = [&](const Constraint& part) { return matches(part, entity, anchor, -margin); };

  return is_inside(constraint.sphere) && is_inside(constraint.cylinder) && is_inside(constraint.box) &&
         constraint.entities.admits(entity) &&
         std::ranges::all_of(constraint.components,
                             [&](std::uint32_t component) { return may_read(entity, component); }) &&
         std::ranges::all_of(constraint.all_of, matches_part) &&
         (!constraint.any_of.is_set() || std::ranges::any_of(constraint.any_of, matches_part)) &&
         std::ranges::none_of(constraint.none_of, is_excluded_by);
}

}  // namespace mayfly::detail
