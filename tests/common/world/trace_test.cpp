#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "mayfly/frame/scene.h"
#include "support/traces.h"

namespace mayfly {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;
using nlohmann::json;

Duration milliseconds(double count) { return std::chrono::round<Duration>(Milliseconds(count)); }

LoopOptions loop_options(const json& config) {
  const std::map<std::string, StepType> types{
      {"fixed", StepType::Fixed}, {"variable", StepType::Variable}, {"semifixed", StepType::Semifixed}};
  LoopOptions options{.frames_per_second = config.at("fps"), .step_type = types.at(config.at("steptype"))};
  options.render_only_after_update = true;
  if (options.step_type == StepType::Fixed) {
    options.max_frames_per_step = config.at("limit");
  } else {
    options.max_dt = milliseconds(config.at("limit"));
  }
  return options;
}

TEST(LoopTrace, MatchesCrafty) {
  constexpr double recording_epoch = 1'000'000;
  const json cases = trace_cases("loop.json");
  ASSERT_FALSE(cases.empty());
  for (const json& recorded : cases) {
    Scene scene(loop_options(recorded.at("config")));
    std::vector<Frame> frames;
    bool rendered = false;
    const Subscription updates = scene.on<UpdateFrame>([&](const UpdateFrame& frame) { frames.push_back(frame); });
    const Subscription renders = scene.on<RenderScene>([&](const RenderScene&) { rendered = true; });

    for (const json& step : recorded.at("steps")) {
      SCOPED_TRACE(recorded.at("name").dump() + " at " + step.at("now").dump());
      frames.clear();
      rendered = false;
      scene.step(TimePoint(milliseconds(recording_epoch + step.at("now").get<double>())));
      EXPECT_EQ(rendered, step.at("rendered").get<bool>());
      ASSERT_EQ(frames.size(), step.at("updates").size());
      for (std::size_t index = 0; index < frames.size(); ++index) {
        const json& expected = step.at("updates")[index];
        EXPECT_EQ(frames[index].number, expected.at("frame").get<std::uint64_t>());
        EXPECT_NEAR(Milliseconds(frames[index].dt).count(), expected.at("dt").get<double>(), 1e-6);
        // Crafty's game time starts one frame before its clock.
        EXPECT_NEAR(Milliseconds(frames[index].time - scene.loop().frame_duration()).count(),
                    expected.at("gameTime").get<double>(), 1e-6);
      }
    }
  }
}

/// Plays one recorded case: its systems note each hook, and carry out the actions that are due in it.
class SystemsCase {
 public:
  explicit SystemsCase(const json& input) : actions_(input.at("actions")) {
    for (const json& system : input.at("systems")) add(system);
  }

  std::vector<std::string> step(int frame) {
    frame_ = frame;
    scene_.step(TimePoint(frame * std::chrono::milliseconds{20}));
    return std::exchange(calls_, {});
  }

 private:
  struct Noter final : System {
    Noter(SystemOptions options, SystemsCase& owner, std::string id)
        : System(options), owner(owner), id(std::move(id)) {}
    void initialize(World&) override { owner.note(id + ".initialize"); }
    void preupdate(World&, const Frame&) override { owner.note(id + ".preupdate"); }
    void update(World&, const Frame&) override { owner.note(id + ".update"); }
    void postupdate(World&, const Frame&) override { owner.note(id + ".postupdate"); }

    SystemsCase& owner;
    std::string id;
  };

  void add(const json& system) {
    const json& priority = system.at("priority");
    const SystemOptions options{system.at("type") == "draw" ? SystemType::Draw : SystemType::Update,
                                priority.is_string() ? std::stod(priority.get<std::string>()) : priority.get<double>()};
    systems_[system.at("id")] = &scene_.add_system<Noter>(options, *this, system.at("id"));
  }

  void note(const std::string& call) {
    calls_.push_back(call);
    for (const json& action : actions_) {
      if (action.at("frame") != frame_ || action.at("during") != call) continue;
      action.contains("add") ? add(action.at("add")) : scene_.remove_system(*systems_.at(action.at("remove")));
    }
  }

  json actions_;
  int frame_ = 0;
  std::vector<std::string> calls_;
  std::map<std::string, System*> systems_;
  Scene scene_;
};

TEST(SystemsTrace, MatchesExcalibur) {
  const json cases = trace_cases("systems.json");
  ASSERT_FALSE(cases.empty());
  for (const json& recorded : cases) {
    SCOPED_TRACE(recorded.at("name").dump());
    SystemsCase played(recorded.at("input"));
    auto expected = recorded.at("output").at("initialize").get<std::vector<std::string>>();
    int frame = 0;
    for (const json& calls : recorded.at("output").at("frames")) {
      expected.insert(expected.end(), calls.begin(), calls.end());
      EXPECT_EQ(played.step(++frame), std::exchange(expected, {}));
    }
  }
}

}  // namespace
}  // namespace mayfly
