#pragma once

#include "support/seeds.h"
#include "support/view_model.h"

namespace mayfly {

/// Makes queries and access rules, in whole numbers.
class RandomRules {
 public:
  /// Never both, since with deferred updates a margin's effect depends on when the server checks the entity.
  enum class Extra : std::uint8_t { Nothing, RateCaps, Margins };

  RandomRules(Dice& dice, Extra extra) : dice_(dice), extra_(extra) {}

  double coordinate(int reach) { return dice_.below(2 * reach + 1) - reach; }
  Point point(int reach) { return {coordinate(reach), coordinate(reach / 4), coordinate(reach)}; }
  std::string colour() { return std::string(1, static_cast<char>('a' + dice_.below(3))); }
  std::uint32_t kind() { return kinds[dice_.below(3)]; }

  Rule rule() {
    if (dice_.one_in(3)) return {};
    if (dice_.one_in(8)) return dice_.one_in(2) ? Rule{.any_of = {}} : Rule{.all_of = {}};
    return dice_.one_in(3) ? Rule{.all_of = {colour()}} : Rule{.any_of = {colour(), colour()}};
  }

  Constraint constraint(int depth) {
    Constraint made;
    do {
      const double size = dice_.below(40);
      const bool relative = dice_.one_in(2);
      const int choice = dice_.below(depth > 0 ? 8 : 5);
      if (choice == 0) made.sphere = Sphere{size, point(12), relative};
      if (choice == 1) made.cylinder = Cylinder{size, point(12), relative};
      if (choice == 2) made.box = Cuboid{{size * 2, size, 30}, point(12), relative};
      if (choice == 3) made.components.push_back(kind());
      if (choice == 4) made.entities = {1U + dice_.below(20), 1U + dice_.below(60)};
      if (choice == 5) made.all_of = {constraint(depth - 1), constraint(depth - 1)};
      if (choice == 6) made.any_of = {constraint(depth - 1), constraint(depth - 1)};
      if (choice == 7) made.none_of = {constraint(depth - 1)};
    } while (dice_.one_in(4));
    if (dice_.one_in(16)) dice_.one_in(2) ? made.entities.clear() : made.any_of.clear();
    return made;
  }

  std::vector<InterestQuery> queries() {
    std::vector<InterestQuery> made(dice_.below(3));
    for (InterestQuery& query : made) {
      query = {.for_writer_of = kind(), .constraint = constraint(2)};
      if (dice_.one_in(3)) query.components = {kind(), kind()};
      if (dice_.one_in(16)) query.components.clear();
      if (dice_.one_in(2) && extra_ != Extra::Nothing)
        (extra_ == Extra::RateCaps ? query.max_rate : query.margin) = 1 + dice_.below(8);
    }
    return made;
  }

  Access access() {
    Access made{.read = rule()};
    made.components[kind()].read = rule();
    if (dice_.one_in(3)) made.components[kind()].write = rule();
    return made;
  }

 private:
  Dice& dice_;
  Extra extra_;
};

}  // namespace mayfly
