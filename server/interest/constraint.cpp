#include "constraint.h"

#include <algorithm>

namespace mayfly::detail {

Subject::Subject(const Replica& replica, const AccessControl& access_control, const Locator& locator,
                 const RoomPeer& peer, std::uint32_t slot)
    : replica_(replica),
      access_control_(access_control),
      peer_(peer),
      slot_(slot),
      position_(access_control.may_read(peer, slot, component_id<Position>) ? locator.of_slot(slot) : nowhere) {}

bool Subject::matches(const Constraint& constraint, const Point& anchor, double margin) const {
  const auto is_inside = [&](const auto& described) {
    if (!described) return true;
    const Region shape(*described, margin);
    return shape.contains(shape.center(anchor), position_);
  };
  const auto has = [this](std::uint32_t component) {
    return replica_.find_in_slot(slot_, component) && access_control_.may_read(peer_, slot_, component);
  };
  const auto matches_with = [&](double part_margin) {
    return [&, part_margin](const Constraint& part) { return matches(part, anchor, part_margin); };
  };
  return is_inside(constraint.sphere) && is_inside(constraint.cylinder) && is_inside(constraint.box) &&
         constraint.entities.admits(replica_.record(slot_).id) && std::ranges::all_of(constraint.components, has) &&
         std::ranges::all_of(constraint.all_of, matches_with(margin)) &&
         (!constraint.any_of.is_set() || std::ranges::any_of(constraint.any_of, matches_with(margin))) &&
         std::ranges::none_of(constraint.none_of, matches_with(-margin));
}

void collect_shapes(const Constraint& constraint, double margin, std::vector<Region>& shapes) {
  if (constraint.sphere) shapes.emplace_back(*constraint.sphere, margin);
  if (constraint.cylinder) shapes.emplace_back(*constraint.cylinder, margin);
  if (constraint.box) shapes.emplace_back(*constraint.box, margin);
  for (const Constraint& part : constraint.all_of) collect_shapes(part, margin, shapes);
  for (const Constraint& part : constraint.any_of) collect_shapes(part, margin, shapes);
  for (const Constraint& part : constraint.none_of) collect_shapes(part, -margin, shapes);
}

bool is_local(const Constraint& constraint) {
  return constraint.sphere || constraint.cylinder || constraint.box ||
         std::ranges::any_of(constraint.all_of, is_local) ||
         (!constraint.any_of.empty() && std::ranges::all_of(constraint.any_of, is_local));
}

}  // namespace mayfly::detail
