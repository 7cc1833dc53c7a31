#include "interest_filter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "constraint.h"

namespace mayfly::detail {
namespace {

/// `value` may come from a client, so it can be any double, including NaN.
double positive_or(double value, double otherwise) { return value > 0 ? std::clamp(value, 1e-6, 1e18) : otherwise; }

}  // namespace

std::optional<Duration> InterestFilter::Match::period_of(std::uint32_t component) const {
  if (!filter_->access_control_.may_read(filter_->client_, slot_, component)) return std::nullopt;
  if (whole_) return Duration::zero();
  std::optional<Duration> shortest;
  for (const ActiveQuery* active : filter_->matches_) {
    if (!active->source.query->components.admits(component)) continue;
    shortest = std::min(shortest.value_or(active->period), active->period);
  }
  return shortest;
}

double InterestFilter::Match::weight() const {
  double heaviest = whole_ ? 1 : 0;
  for (const ActiveQuery* active : filter_->matches_)
    heaviest = std::max(heaviest, positive_or(active->source.query->weight, 1));
  return heaviest;
}

InterestFilter::MarginMask InterestFilter::Match::margins() const {
  MarginMask all = 0;
  for (const ActiveQuery* active : filter_->matches_) all |= active->margin_bit;
  return all;
}

void InterestFilter::set_queries(std::vector<AnchoredQuery> queries, bool is_filtered) {
  const auto old_margins = std::exchange(margins_, {});
  MarginMask taken = 0;
  for (const auto& [key, margin_bit] : old_margins) taken |= margin_bit;
  std::map<std::uint64_t, int> counts;
  const auto margin_bit_for = [&](std::pair<std::uint64_t, int> key) {
    const auto old = old_margins.find(key);
    const MarginMask margin_bit =
        old != old_margins.end() ? old->second : std::max<MarginMask>(~taken & (taken + 1), 1);
    taken |= margin_bit;
    return margins_[key] = margin_bit;
  };

  queries_.clear();
  family_.clear();
  edges_.clear();
  focus_ = nowhere;
  is_local_ = is_filtered_ = is_filtered;
  for (AnchoredQuery& source : queries) {
    const InterestQuery& query = *source.query;
    const double margin = positive_or(query.margin, 0);
    const Seconds period{query.max_rate > 0 ? 1 / positive_or(query.max_rate, 0) : 0};
    std::vector<Region> shapes;
    collect_shapes(query.constraint, 0, shapes);
    if (margin != 0) collect_shapes(query.constraint, margin, shapes);
    for (const Region& shape : shapes) edges_.push_back({shape, queries_.size()});
    is_local_ = is_local_ && detail::is_local(query.constraint);
    const std::pair key{source.anchor, counts[source.anchor]++};
    queries_.push_back(
        {std::move(source), margin, std::chrono::floor<Duration>(period), margin != 0 ? margin_bit_for(key) : 0});
  }
}

void InterestFilter::prefetch_anchors() const {
  for (const ActiveQuery& active : queries_) {
    prefetch(&*active.source.query, sizeof(InterestQuery));
    if (active.anchor_row) locator_.prefetch_place(active.anchor_row->place);
  }
}

void InterestFilter::follow_anchors() {
  const bool is_any_touched = !journal_.touched().empty();
  for (ActiveQuery& active : queries_) {
    std::optional<Locator::Row>& row = active.anchor_row;
    if (!row || (is_any_touched && journal_.is_touched(row->slot))) {
      const std::optional<std::uint32_t> slot = journal_.replica().slot_of(active.source.anchor);
      row = slot ? locator_.row_of(*slot) : std::nullopt;
    }
    active.anchor = row ? locator_.at_place(row->place) : nowhere;
  }
  for (Edge& edge : edges_) edge.before = std::exchange(edge.now, edge.shape.center(queries_[edge.active].anchor));
  if (!edges_.empty()) focus_ = edges_.front().now;
}

void InterestFilter::find_crossings(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const {
  for (const Edge& edge : edges_) index.find_crossings(edge.shape, edge.before, edge.now, slots);
}

void InterestFilter::find_contents(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const {
  for (const Edge& edge : edges_) index.find_crossings(edge.shape, nowhere, edge.now, slots);
}

std::size_t InterestFilter::count_near(const SpatialIndex& index) const {
  std::size_t count = 0;
  for (const Edge& edge : edges_) count += index.count_near(edge.shape, edge.now);
  return count;
}

std::optional<InterestFilter::Match> InterestFilter::match(std::uint32_t slot, MarginMask margins) const {
  if (journal_.replica().record(slot).id == 0 || !access_control_.may_see(client_, slot)) return std::nullopt;
  const Fog& fog = access_control_.fog();
  if (!is_filtered_ && fog.empty()) return Match(*this, slot, true);

  if (const Hierarchy& hierarchy = access_control_.hierarchy(); hierarchy.empty() || !hierarchy.is_related(slot)) {
    family_.clear();
    match_members({&slot, 1}, margins);
  } else if (const std::uint32_t root = hierarchy.root_of(slot, Inherited::Interest);
             family_.empty() || family_.front() != root || family_margins_ != margins) {
    family_.clear();
    hierarchy.list_tree(root, Inherited::Interest, family_);
    match_members(family_, family_margins_ = margins);
  }
  if (fog.hides(slot, client_.id()) && !needs_for_writing(slot)) return std::nullopt;
  const bool is_whole = is_written_ || !is_filtered_;
  return is_whole || !matches_.empty() ? std::optional(Match(*this, slot, is_whole)) : std::nullopt;
}

bool InterestFilter::writes(std::uint32_t slot) const {
  Replica& replica = journal_.replica();
  return std::ranges::any_of(replica.record(slot).rows,
                             [&](RowRef row) { return replica.info(row).writer == client_.id(); });
}

bool InterestFilter::needs_for_writing(std::uint32_t slot) const {
  if (!is_written_) return false;
  // A link that the client writes does not count, or it could keep anything in sight by attaching to it.
  const Hierarchy& hierarchy = access_control_.hierarchy();
  const auto needs_parent = [&](std::uint32_t child) {
    return hierarchy.parent_of(child, Inherited::Interest) && hierarchy.writer_of_link(child) != client_.id() &&
           needs_for_writing(child);
  };
  return writes(slot) || std::ranges::any_of(hierarchy.children_of(journal_.replica().record(slot).id), needs_parent);
}

bool InterestFilter::is_hidden(std::uint32_t slot) const {
  return !access_control_.may_see(client_, slot) || (access_control_.fog().hides(slot, client_.id()) && !writes(slot));
}

void InterestFilter::match_members(std::span<const std::uint32_t> members, MarginMask margins) const {
  matches_.clear();
  is_written_ = false;
  Point root_position = nowhere;
  for (const std::uint32_t member : members) {
    // A member that the client may not see must not affect what it is sent.
    if (members.size() > 1 && is_hidden(member)) continue;
    is_written_ = is_written_ || writes(member);
    if (matches_.size() == queries_.size()) continue;
    Subject subject(journal_.replica(), access_control_, locator_, client_, member);
    if (member == members.front()) root_position = subject.position();
    if (is_somewhere(root_position)) subject.move_to(root_position);
    for (const ActiveQuery& active : queries_) {
      const OptionalList<std::uint32_t>& picked = active.source.query->components;
      if ((picked.empty() && picked.is_set()) || std::ranges::count(matches_, &active) != 0) continue;
      const double margin = (margins & active.margin_bit) != 0 ? active.margin : 0;
      if (subject.matches(active.source.query->constraint, active.anchor, margin)) matches_.push_back(&active);
    }
  }
}

double InterestFilter::distance_to(std::uint32_t slot) const {
  // The order in which entities are sent must not reveal a hidden position.
  if (queries_.empty() || !access_control_.may_read(client_, slot, component_id<Position>)) return 0;
  const Point position = locator_.of_slot(slot);
  double nearest = std::numeric_limits<double>::quiet_NaN();
  for (const ActiveQuery& active : queries_) {
    const Point offset{position.x - active.anchor.x, position.y - active.anchor.y, position.z - active.anchor.z};
    nearest = std::fmin(nearest, offset.x * offset.x + offset.y * offset.y + offset.z * offset.z);
  }
  return std::isfinite(nearest) ? std::sqrt(nearest) : 0;
}

}  // namespace mayfly::detail
