// Wine's timers are always fine, so this checks what Mayfly asks of Windows.

#include <set>

#include "support/story.h"

namespace mayfly {
namespace {

std::multiset<unsigned> requested_periods;

unsigned begin_period(unsigned milliseconds) {
  requested_periods.insert(milliseconds);
  return 0;
}

unsigned end_period(unsigned milliseconds) {
  EXPECT_FALSE(requested_periods.extract(milliseconds).empty());
  return 0;
}

TEST(WindowsTimers, TheyAreFineForAsLongAsAPeerExists) {
  auto server = std::make_unique<Server>(game::schema());
  auto client = std::make_unique<Client>(game::schema());
  server.reset();
  EXPECT_THAT(requested_periods, ElementsAre(1));
  client.reset();
  EXPECT_THAT(requested_periods, IsEmpty());
}

TEST(WindowsTimers, AWaitLastsAtLeastAsLongAsWasAsked) {
  Server server{game::schema(), {.url = "tcp://127.0.0.1:0", .logger = Log::silent()}};
  ASSERT_TRUE(server.listen());
  const auto start = std::chrono::steady_clock::now();
  server.wait(2500us);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 2500us);
}

}  // namespace

// Calls into a DLL go through these pointers, which the linker then does not take from the import library.
extern "C" {
auto* __imp_timeBeginPeriod = begin_period;
auto* __imp_timeEndPeriod = end_period;
}

}  // namespace mayfly
