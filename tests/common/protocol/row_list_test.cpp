#include "protocol/row_list.h"

#include <gtest/gtest.h>

#include "support/seeds.h"

namespace mayfly::detail {
namespace {

TEST(RowList, KeepsItsOrderInlineAndOnTheHeap) {
  for (const std::uint32_t seed : seeds(20)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    RowList list;
    std::vector<RowRef> model;
    for (int step = 0; step < 500; ++step) {
      const RowRef row{static_cast<std::uint32_t>(dice.below(10)), 7};
      if (dice.one_in(30)) {
        list.clear();
        model.clear();
      } else if (std::erase(model, row) != 0) {
        list.erase(row);
      } else {
        list.push_back(model.emplace_back(row));
      }
      ASSERT_EQ(list.to_vector(), model);
    }
  }
}

}  // namespace
}  // namespace mayfly::detail
