#pragma once

#include <cstddef>
#include <string>

#include "mayfly/limits.h"
#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

/// Measures how much work a set of queries takes for each entity tested.
class QueryCost {
 public:
  explicit QueryCost(const Constraint& constraint) { add(constraint); }

  explicit QueryCost(const Interest& interest) {
    for (const InterestQuery& query : interest.queries) {
      terms_ += query.components.size();
      add(query.constraint);
    }
  }

  /// Describes the limit that the queries exceed. Empty if they are within the limits.
  [[nodiscard]] std::string find_excess(const Limits& limits) const {
    if (terms_ > limits.max_interest_terms) {
      return std::to_string(terms_) + " terms are over the limit max_interest_terms of " +
             std::to_string(limits.max_interest_terms);
    }
    if (shapes_ <= limits.max_interest_shapes) return {};
    return std::to_string(shapes_) + " shapes are over the limit max_interest_shapes of " +
           std::to_string(limits.max_interest_shapes);
  }

 private:
  void add(const Constraint& constraint) {
    terms_ += 1 + constraint.entities.size() + constraint.components.size();
    shapes_ += (constraint.sphere ? 1 : 0) + (constraint.cylinder ? 1 : 0) + (constraint.box ? 1 : 0);
    for (const std::span parts : parts_of(constraint)) {
      for (const Constraint& part : parts) add(part);
    }
  }

  std::size_t terms_ = 0;
  std::size_t shapes_ = 0;
};

}  // namespace mayfly::detail
