#include "query_check.h"

#include <spdlog/fmt/fmt.h>

#include <initializer_list>
#include <utility>

#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

namespace {

std::string find_negative(std::initializer_list<std::pair<std::string_view, double>> numbers) {
  for (const auto& [name, number] : numbers) {
    if (!(number >= 0)) return fmt::format("{} must be 0 or more, and is {}", name, number);
  }
  return {};
}

}  // namespace

std::string find_query_error(const Constraint& constraint) {
  const Point size = constraint.box.value_or(Cuboid{}).size;
  std::string mistake = find_negative({{"a sphere's radius", constraint.sphere.value_or(Sphere{}).radius},
                                       {"a cylinder's radius", constraint.cylinder.value_or(Cylinder{}).radius},
                                       {"a box's size.x", size.x},
                                       {"a box's size.y", size.y},
                                       {"a box's size.z", size.z}});
  for (const std::span parts : parts_of(constraint)) {
    for (auto part = parts.begin(); mistake.empty() && part != parts.end(); ++part) mistake = find_query_error(*part);
  }
  return mistake;
}

std::string find_query_error(std::span<const InterestQuery> queries) {
  for (const InterestQuery& query : queries) {
    std::string mistake = find_negative({{"a query's max_rate", query.max_rate},
                                         {"a query's margin", query.margin},
                                         {"a query's weight", query.weight}});
    if (mistake.empty()) mistake = find_query_error(query.constraint);
    if (!mistake.empty()) return mistake;
  }
  return {};
}

std::string find_query_error(const EntityTemplate& entity) {
  return find_query_error(find_in<Interest>(entity).value_or(Interest{}).queries);
}

}  // namespace mayfly::detail
