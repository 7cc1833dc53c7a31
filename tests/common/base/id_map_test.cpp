#include "base/id_map.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "support/seeds.h"

namespace mayfly::detail {
namespace {

TEST(IdMap, BehavesAsAnOrderedMapDoes) {
  for (const std::uint32_t seed : seeds(20)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    IdMap map;
    std::map<std::uint64_t, std::uint32_t> model;
    for (int step = 0; step < 2000; ++step) {
      const std::uint64_t id = dice.one_in(2) ? dice.below(64) : UINT64_MAX - dice.below(64);
      const auto index = static_cast<std::uint32_t>(dice.below(3));
      if (dice.one_in(2)) {
        map.erase(id);
        model.erase(id);
      } else if (dice.one_in(2)) {
        ASSERT_EQ(map.insert(id, index), model.emplace(id, index).second);
      } else {
        map.insert_or_assign(id, model[id] = index);
      }
      ASSERT_EQ(map.find(id), model.contains(id) ? std::optional(model[id]) : std::nullopt);
      ASSERT_EQ(map.size(), model.size());
    }
    EXPECT_THAT(map.items(), ::testing::UnorderedElementsAreArray(
                                 std::vector<std::pair<std::uint64_t, std::uint32_t>>(model.begin(), model.end())));
  }
}

}  // namespace
}  // namespace mayfly::detail
