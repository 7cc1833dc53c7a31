#pragma once

#include <cstddef>

#include "mayfly/limits.h"
#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

/// How much work some queries make for each entity that they are tried on.
class QueryCost {
 public:
  explicit QueryCost(const Constraint& constraint) { add(constraint); }

  explicit QueryCost(const Interest& interest) {
    for (const InterestQuery& query : interest.queries) {
      terms_ += query.components.size();
      add(query.constraint);
    }
  }

  [[nodiscard]] bool fits(const Limits& limits) const {
    return terms_ <= limits.max_interest_terms && shapes_ <= limits.max_interest_shapes;
  }

 private:
  void add(const Constraint& constraint) {
    terms_ += 1 + constraint.entities.size() + constraint.components.size();
    shapes_ += (constraint.sphere ? 1 : 0) + (constraint.cylinder ? 1 : 0) + (constraint.box ? 1 : 0);
    for (const auto* parts : {&constraint.all_of, &constraint.any_of, &constraint.none_of}) {
      for (const Constraint& part : *parts) add(part);
    }
  }

  std::size_t terms_ = 0;
  std::size_t shapes_ = 0;
};

}  // namespace mayfly::detail
