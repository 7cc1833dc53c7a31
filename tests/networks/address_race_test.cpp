// The order of a race's attempts, and what abandoned look-ups cost.

#include "net/address_race.h"

#include <gmock/gmock.h>

#include <asio/executor_work_guard.hpp>
#include <atomic>
#include <map>
#include <optional>

#include "net/resolver.h"
#include "networks/mock_resolver.h"
#include "networks/waiting.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;
using test::Family;
using ::testing::ElementsAre;
using Addresses = std::vector<std::string>;

class AddressRaces : public ::testing::Test {
 protected:
  struct Attempt {
    OnFailure fail;
    std::weak_ptr<void> running;
    std::chrono::steady_clock::time_point started_at;
  };

  ~AddressRaces() override {
    stall.release();
    EXPECT_TRUE(test::eventually([this] { return stall.waiting() == 0; }));
  }

  /// Each test has its own name, so that it shares no look-up with the last.
  void start() {
    const auto attempt = [this](const asio::ip::address& address, OnFailure fail) {
      const auto running = std::make_shared<int>();
      attempts[tried.emplace_back(address.to_string())] = {std::move(fail), running, std::chrono::steady_clock::now()};
      return running;
    };
    race = race_addresses(io, ::testing::UnitTest::GetInstance()->current_test_info()->name(), attempt,
                          [this](std::error_code error) { failure = error; });
  }

  void start(const Addresses& addresses) {
    test::set_name_server([addresses](const std::string&, Family) { return addresses; });
    start();
  }

  bool run_until(const std::function<bool()>& done) {
    return test::eventually(done, [this] { io.run_one_for(1ms); });
  }
  bool run_until_tried(std::size_t count) {
    return run_until([&] { return tried.size() >= count; });
  }

  void stall_every_look_up() {
    test::set_name_server([stall = stall](const std::string&, Family) { return stall.wait(), Addresses{"192.0.2.1"}; });
  }

  asio::io_context io;
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
  test::Stall stall;
  Addresses tried;
  std::map<std::string, Attempt> attempts;
  std::optional<std::error_code> failure;
  Registration race;
};

TEST_F(AddressRaces, FamiliesAlternateAndEarlierAttemptsGoOn) {
  start({"2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.1", "192.0.2.1"});
  ASSERT_TRUE(run_until_tried(4));
  EXPECT_THAT(tried, ElementsAre("2001:db8::1", "192.0.2.1", "2001:db8::2", "2001:db8::3"));
  EXPECT_GE(attempts["192.0.2.1"].started_at - attempts["2001:db8::1"].started_at, 250ms);
  for (const auto& [address, attempt] : attempts) EXPECT_FALSE(attempt.running.expired()) << address;
  race.reset();
  for (const auto& [address, attempt] : attempts) EXPECT_TRUE(attempt.running.expired()) << address;
}

TEST_F(AddressRaces, AFailureStartsTheNextAtOnceAndOnlyTheLastEndsTheRace) {
  start({"192.0.2.1", "2001:db8::1"});
  ASSERT_TRUE(run_until_tried(1));
  attempts["192.0.2.1"].fail(asio::error::connection_refused);
  io.poll();
  ASSERT_THAT(tried, ElementsAre("192.0.2.1", "2001:db8::1"));
  EXPECT_FALSE(failure);
  attempts["2001:db8::1"].fail(asio::error::network_unreachable);
  ASSERT_TRUE(run_until([this] { return failure.has_value(); }));
  EXPECT_EQ(*failure, asio::error::connection_refused) << "a machine without IPv6 should hear what the server said";
}

TEST_F(AddressRaces, AnUnknownNameFails) {
  start({});
  ASSERT_TRUE(run_until([this] { return failure.has_value(); }));
  EXPECT_EQ(*failure, asio::error::host_not_found);
}

TEST_F(AddressRaces, OneFamilyDoesNotWaitForTheOtherWhichJoinsLater) {
  test::set_name_server([stall = stall](const std::string&, Family family) {
    if (family != Family::V4) stall.wait();
    return Addresses{"2001:db8::1", "192.0.2.1"};
  });
  start();
  ASSERT_TRUE(run_until_tried(1));
  attempts["192.0.2.1"].fail(asio::error::connection_refused);
  io.poll();
  EXPECT_FALSE(failure);
  stall.release();
  ASSERT_TRUE(run_until_tried(2));
  EXPECT_THAT(tried, ElementsAre("192.0.2.1", "2001:db8::1"));
}

TEST_F(AddressRaces, AbandonedLookUpsOfOneNameShareAFewThreads) {
  stall_every_look_up();
  for (const auto end = std::chrono::steady_clock::now() + 3500ms; std::chrono::steady_clock::now() < end;) {
    std::ignore = resolve_in_background(io, "one.test", AddressFamily::Any, [](const Resolved&) { ADD_FAILURE(); });
    std::this_thread::sleep_for(5ms);
  }
  EXPECT_THAT(stall.waiting(), ::testing::AllOf(::testing::Ge(2), ::testing::Le(3)));
}

TEST_F(AddressRaces, AbandonedLookUpsOfManyNamesAreBoundedAndThoseThatWaitAreServed) {
  stall_every_look_up();
  for (int index = 0; index < 200; ++index) {
    std::ignore = resolve_in_background(io, std::to_string(index) + ".test", AddressFamily::Any,
                                        [](const Resolved&) { ADD_FAILURE(); });
  }
  start();
  ASSERT_TRUE(run_until([this] { return stall.waiting() >= max_resolver_threads; }));
  io.run_for(300ms);
  EXPECT_EQ(stall.waiting(), max_resolver_threads);
  stall.release();
  EXPECT_TRUE(run_until_tried(1));
}

}  // namespace
}  // namespace mayfly::detail
