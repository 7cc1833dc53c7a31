#include "mayfly/frame/scene.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "support/misuse.h"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

struct Flash {
  using lifetime = Temporary;
};

struct Hooks final : System {
  explicit Hooks(SystemOptions options = {}) : System(options) {}
  void update(World&, const Frame&) override { on_update(); }
  void teardown(World&) override { on_teardown(); }

  std::function<void()> on_update = [] {};
  std::function<void()> on_teardown = [] {};
};

class Scenes : public ::testing::Test {
 protected:
  void step_after(Duration duration) {
    clock->advance(duration);
    scene.step();
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Scene scene{{.clock = clock}};
  World& world = scene.world();
  int updates = 0;
  std::vector<double> alphas;
  Subscription counting = scene.on<UpdateFrame>([this](const UpdateFrame&) { ++updates; });
  Subscription drawing = scene.on<RenderScene>([this](const RenderScene& frame) { alphas.push_back(frame.alpha); });
};

TEST_F(Scenes, EveryStepRendersWithItsAlpha) {
  for (const Duration gap : {0ms, 5ms, 5ms, 10ms}) step_after(gap);
  EXPECT_EQ(updates, 2);
  EXPECT_EQ(alphas, (std::vector{1.0, 0.25, 0.5, 1.0}));
}

TEST_F(Scenes, APauseRunsNoFramesAndIsNotCaughtUp) {
  step_after(0ms);
  scene.loop().pause();
  step_after(200ms);
  scene.loop().resume();
  step_after(20ms);
  EXPECT_EQ(updates, 2);
  EXPECT_EQ(alphas.size(), 3U);
}

TEST_F(Scenes, TheTimeScaleChangesHowOftenFramesCome) {
  step_after(0ms);
  scene.loop().set_time_scale(0.25);
  for (int step = 0; step < 40; ++step) step_after(20ms);
  EXPECT_EQ(updates, 11);
  EXPECT_MISUSE(scene.loop().set_time_scale(0), "pause()");
}

TEST_F(Scenes, ASubscriptionEndsWithItsHandleOrItsEntity) {
  int scoped = 0;
  int bound = 0;
  const Entity owner = world.create_local();
  scene.on<UpdateFrame>(owner, [&](const UpdateFrame&) { ++bound; });
  {
    const Subscription subscription = scene.on<UpdateFrame>([&](const UpdateFrame&) { ++scoped; });
    step_after(0ms);
  }
  step_after(20ms);
  world.destroy(owner);
  step_after(20ms);
  EXPECT_EQ(scoped, 1);
  EXPECT_EQ(bound, 2);
}

TEST_F(Scenes, CallbacksMayCancelAndSubscribe) {
  std::string calls;
  Subscription first;
  Subscription second;
  first = scene.on<UpdateFrame>([&](const UpdateFrame&) {
    first.cancel();
    second = scene.on<UpdateFrame>([&](const UpdateFrame&) { calls += 'c'; });
    calls += 'a';
  });
  second = scene.on<UpdateFrame>([&](const UpdateFrame&) { calls += 'b'; });
  step_after(0ms);
  EXPECT_EQ(calls, "a");
  step_after(20ms);
  EXPECT_EQ(calls, "ac");
}

TEST_F(Scenes, ASystemCanBeDisabledAndRemoveItself) {
  std::string calls;
  Hooks& system = scene.add_system<Hooks>();
  system.on_update = [&] {
    scene.remove_system(system);
    calls += "update ";
  };
  system.on_teardown = [&] { calls += "teardown"; };
  system.set_enabled(false);
  step_after(0ms);
  EXPECT_EQ(calls, "");
  system.set_enabled(true);
  step_after(40ms);
  EXPECT_EQ(calls, "update teardown");
}

TEST_F(Scenes, CleanUpComesAfterTheLowestPriority) {
  bool seen = false;
  scene.add_system<Hooks>(SystemOptions{.priority = priority::lowest}).on_update = [&] {
    seen = !world.query<Flash>().empty();
  };
  scene.add_system<Hooks>().on_update = [&] { world.create_local(Flash{}); };
  step_after(0ms);
  EXPECT_TRUE(seen);
  EXPECT_TRUE(world.query<Flash>().empty());
}

TEST_F(Scenes, CleanUpRunsWhenASystemThrows) {
  Hooks& system = scene.add_system<Hooks>();
  system.on_update = [&] {
    world.create_local(Flash{});
    throw std::runtime_error("bug");
  };
  EXPECT_THROW(step_after(0ms), std::runtime_error);
  EXPECT_TRUE(world.query<Flash>().empty());
  scene.remove_system(system);
  step_after(20ms);
  EXPECT_EQ(updates, 2);
}

TEST_F(Scenes, ADrawSystemIsToldWhyItSeesNoReactiveComponent) {
  scene.add_system<Hooks>(SystemOptions{.type = SystemType::Draw}).on_update = [&] {
    (void)world.query<EntityAdded>();
  };
  EXPECT_MISUSE(step_after(0ms), "read it in an Update system");
}

TEST_F(Scenes, FramesDoNotNest) {
  EXPECT_MISUSE(scene.end_frame(), "needs a begin_frame()");
  scene.begin_frame();
  EXPECT_MISUSE(scene.step(), "already running");
}

template <class...>
struct Generic : System {};

TEST(SystemTiming, NamesEachSystemThatRanWhileSomebodySubscribes) {
  Scene scene;
  scene.add_system<Generic<Position, Generic<Metadata>>>();
  scene.add_system<Generic<>>().set_enabled(false);
  std::vector<std::string> names;
  Subscription timing =
      scene.on<SystemTimed>([&](const SystemTimed& timed) { names.push_back(timed.system.options().name); });
  scene.step({});
  timing.cancel();
  scene.step(TimePoint{std::chrono::milliseconds{20}});
  EXPECT_THAT(names, ::testing::ElementsAre(::testing::StartsWith("Generic<Position,Generic<Metadata>"),
                                            "CleanReactiveComponentsSystem"));
}

TEST(SystemOrder, TheCleanUpComesAfterEveryUpdateSystemAndStays) {
  Scene scene;
  const auto add = [&](SystemOptions options) { scene.add_system(std::make_unique<System>(std::move(options))); };
  const auto names = [&] {
    std::vector<std::string> all;
    for (const System* system : scene.systems()) all.push_back(system->options().name);
    return all;
  };
  add({.type = SystemType::Draw, .priority = priority::highest, .name = "draw"});
  add({.priority = priority::lowest, .name = "last"});
  add({.name = "first"});
  EXPECT_THAT(names(), ::testing::ElementsAre("first", "last", "CleanReactiveComponentsSystem", "draw"));
  scene.remove_all_systems();
  EXPECT_THAT(names(), ::testing::ElementsAre("CleanReactiveComponentsSystem"));
}

struct HookLog : System {
  HookLog(std::string& log, bool runs_in_engine_loop)
      : System({.runs_in_engine_loop = runs_in_engine_loop}), log(log) {}
  void initialize(World&) override { log += "initialize "; }
  void preupdate(World&, const Frame&) override { log += "pre "; }
  void update(World&, const Frame&) override {
    log += "update ";
    if (throws) throw std::runtime_error("on purpose");
  }
  void postupdate(World&, const Frame&) override { log += "post "; }

  std::string& log;
  bool throws = false;
};

TEST(EngineLoop, RunsOnlyTheSystemsThatAskForIt) {
  std::string asked;
  std::string other;
  Scene scene;
  auto& system = scene.add_system<HookLog>(asked, true);
  scene.add_system<HookLog>(other, false);
  scene.begin_frame();
  EXPECT_EQ(asked, "initialize pre update ");
  scene.end_frame();
  EXPECT_EQ(asked, "initialize pre update post ");
  EXPECT_EQ(other, "");

  system.throws = true;
  EXPECT_THROW(scene.begin_frame(), std::runtime_error);
  EXPECT_FALSE(scene.in_frame());

  system.throws = false;
  scene.begin_frame();
  scene.remove_system(system);
  asked.clear();
  scene.end_frame();
  EXPECT_EQ(asked, "");
}

TEST(EngineLoop, RefusesADrawSystem) {
  Scene scene;
  EXPECT_MISUSE(scene.add_system<System>(SystemOptions{.type = SystemType::Draw, .runs_in_engine_loop = true}),
                "no Draw pass");
}

TEST(EngineLoop, MeasuresEachFrameAndGivesUpALongStall) {
  const auto clock = std::make_shared<ManualClock>();
  Scene scene({.clock = clock});
  const auto dt_after = [&](int milliseconds) {
    clock->advance(std::chrono::milliseconds{milliseconds});
    scene.begin_frame();
    const double dt = scene.frame().dt.count();
    scene.end_frame();
    return dt;
  };
  EXPECT_EQ(dt_after(500), 0);
  EXPECT_DOUBLE_EQ(dt_after(7), 0.007);
  EXPECT_DOUBLE_EQ(dt_after(60'000), 0.02);
  EXPECT_DOUBLE_EQ(scene.frame().time.count(), 0.027);
}

}  // namespace
}  // namespace mayfly
