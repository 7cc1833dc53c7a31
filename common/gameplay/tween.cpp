#include "mayfly/gameplay/tween.h"

namespace mayfly {
namespace detail {

/// Not in an unnamed namespace, so that a program and its shared libraries use one component.
struct Tweens {
  std::vector<RunningTween> running;
};

}  // namespace detail

using detail::Tweens;

void detail::start_tween(World& world, Entity entity, RunningTween tween) {
  auto& running = (world.has<Tweens>(entity) ? world.write<Tweens>(entity) : world.add<Tweens>(entity)).running;
  std::erase_if(running, [&](const RunningTween& other) {
    return *other.component == *tween.component && other.member == tween.member;
  });
  running.push_back(std::move(tween));
}

void cancel_tweens(World& world, Entity entity) { world.remove<Tweens>(entity); }

void TweenSystem::update(World& world, const Frame& frame) {
  using State = detail::RunningTween::State;
  for (auto [entity, tweens] : world.query<Write<Tweens>>()) {
    bool has_finished_one = false;
    for (auto tween = tweens.running.begin(); tween != tweens.running.end();) {
      const State state = tween->advance(world, entity, frame.dt);
      has_finished_one = has_finished_one || state == State::Done;
      tween = state == State::Running ? tween + 1 : tweens.running.erase(tween);
    }
    if (!tweens.running.empty()) continue;
    world.remove<Tweens>(entity);
    if (has_finished_one) world.add<TweensEnded>(entity);
  }
}

}  // namespace mayfly
