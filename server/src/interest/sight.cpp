#include "interest/sight.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "interest/constraint.h"

namespace mayfly::detail {
namespace {

/// A client may have written it, so it may be any double.
double positive_or(double value, double otherwise) { return value > 0 ? std::clamp(value, 1e-6, 1e18) : otherwise; }

}  // namespace

std::optional<Duration> Sight::Glimpse::period_of(std::uint32_t component) const {
  if (!sight_->rulebook_.may_read(sight_->client_, slot_, component)) return std::nullopt;
  if (whole_) return Duration::zero();
  std::optional<Duration> shortest;
  for (const Lens* lens : sight_->matches_) {
    if (!lens->source.query->components.admits(component)) continue;
    shortest = std::min(shortest.value_or(lens->period), lens->period);
  }
  return shortest;
}

double Sight::Glimpse::weight() const {
  double heaviest = whole_ ? 1 : 0;
  for (const Lens* lens : sight_->matches_) heaviest = std::max(heaviest, positive_or(lens->source.query->weight, 1));
  return heaviest;
}

Sight::Grips Sight::Glimpse::grips() const {
  Grips all = 0;
  for (const Lens* lens : sight_->matches_) all |= lens->grip;
  return all;
}

void Sight::set_queries(std::vector<AnchoredQuery> queries, bool is_filtered) {
  const auto old_grips = std::exchange(grips_, {});
  Grips taken = 0;
  for (const auto& [key, grip] : old_grips) taken |= grip;
  std::map<std::uint64_t, int> counts;
  const auto grip_for = [&](std::pair<std::uint64_t, int> key) {
    const auto old = old_grips.find(key);
    const Grips grip = old != old_grips.end() ? old->second : std::max<Grips>(~taken & (taken + 1), 1);
    taken |= grip;
    return grips_[key] = grip;
  };

  lenses_.clear();
  edges_.clear();
  is_local_ = is_filtered_ = is_filtered;
  for (AnchoredQuery& source : queries) {
    const InterestQuery& query = *source.query;
    const double margin = positive_or(query.margin, 0);
    const Seconds period{query.max_rate > 0 ? 1 / positive_or(query.max_rate, 0) : 0};
    std::vector<Region> shapes;
    collect_shapes(query.constraint, 0, shapes);
    if (margin != 0) collect_shapes(query.constraint, margin, shapes);
    for (const Region& shape : shapes) edges_.push_back({shape, lenses_.size()});
    is_local_ = is_local_ && detail::is_local(query.constraint);
    const std::pair key{source.anchor, counts[source.anchor]++};
    lenses_.push_back(
        {std::move(source), margin, std::chrono::floor<Duration>(period), margin != 0 ? grip_for(key) : 0});
  }
}

void Sight::follow_anchors() {
  for (Lens& lens : lenses_) {
    const std::optional<std::uint32_t> slot = journal_.replica().slot_of(lens.source.anchor);
    lens.anchor = slot ? locator_.of_slot(*slot) : nowhere;
  }
  for (Edge& edge : edges_) edge.before = std::exchange(edge.now, edge.shape.center(lenses_[edge.lens].anchor));
}

void Sight::find_crossings(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const {
  for (const Edge& edge : edges_) index.find_crossings(edge.shape, edge.before, edge.now, slots);
}

void Sight::find_contents(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const {
  for (const Edge& edge : edges_) index.find_crossings(edge.shape, nowhere, edge.now, slots);
}

std::size_t Sight::count_near(const SpatialIndex& index) const {
  std::size_t count = 0;
  for (const Edge& edge : edges_) count += index.count_near(edge.shape, edge.now);
  return count;
}

std::optional<Sight::Glimpse> Sight::look(std::uint32_t slot, Grips grips) const {
  Replica& replica = journal_.replica();
  const EntityRecord& record = replica.record(slot);
  matches_.clear();
  if (record.id == 0 || !rulebook_.may_see(client_, slot)) return std::nullopt;
  if (!is_filtered_) return Glimpse(*this, slot, true);

  const bool is_written =
      std::ranges::any_of(record.rows, [&](RowRef row) { return replica.info(row).writer == client_.id(); });
  const Subject subject(replica, rulebook_, locator_, client_, slot);
  for (const Lens& lens : lenses_) {
    const OptionalList<std::uint32_t>& picked = lens.source.query->components;
    if (picked.empty() && picked.is_set()) continue;
    const double margin = (grips & lens.grip) != 0 ? lens.margin : 0;
    if (subject.matches(lens.source.query->constraint, lens.anchor, margin)) matches_.push_back(&lens);
  }
  return is_written || !matches_.empty() ? std::optional(Glimpse(*this, slot, is_written)) : std::nullopt;
}

double Sight::distance_to(std::uint32_t slot) const {
  // The order of arrival must not give a hidden position away.
  if (lenses_.empty() || !rulebook_.may_read(client_, slot, component_id<Position>)) return 0;
  const Point position = locator_.of_slot(slot);
  double nearest = std::numeric_limits<double>::quiet_NaN();
  for (const Lens& lens : lenses_) {
    const Point offset{position.x - lens.anchor.x, position.y - lens.anchor.y, position.z - lens.anchor.z};
    nearest = std::fmin(nearest, offset.x * offset.x + offset.y * offset.y + offset.z * offset.z);
  }
  return std::isfinite(nearest) ? std::sqrt(nearest) : 0;
}

}  // namespace mayfly::detail
