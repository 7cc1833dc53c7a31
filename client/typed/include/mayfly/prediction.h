#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "mayfly/client.h"
#include "mayfly/predicted.h"
#include "mayfly/timeline/blend.h"
#include "mayfly/timeline/input.h"

namespace mayfly {

struct PredictionOptions {
  /// The time in which a correction fades to about a third.
  Seconds smoothing{0.1};
  /// A component that is wrong by more than this snaps.
  double snap_distance{std::numeric_limits<double>::infinity()};
  /// With this much input unanswered, the entity waits for the server.
  Seconds max_lead{1};
  double priority{priority::higher + 2};
};

/// A client system for the entities that it steers. For each of the server's ticks it takes an input, sends it, and
/// runs the step at once on Predicted<State>. When the server's result differs, it replays the later inputs from there.
template <InputEvent Input, Component... State>
class PredictionSystem final : public System {
  using Controls = typename detail::Reflect<Input>::Of;
  using States = std::tuple<State...>;

 public:
  /// Gives the input for an entity, all but its stamp.
  using Pilot = std::function<Input(World& world, Entity entity)>;

  PredictionSystem(Client& client, Pilot pilot, StepFunction<Input, State...> step, PredictionOptions options = {})
      : System({.priority = options.priority}),
        scene_(client.scene()),
        clock_(client.server_clock()),
        pilot_(std::move(pilot)),
        step_(std::move(step)),
        options_(options) {}

  /// How often the server's state has not been the one that was predicted.
  [[nodiscard]] std::uint64_t corrections() const { return corrections_; }

  void initialize(World& world) override {
    standing_down_ = scene_.on<UpdateFrame>([this, &world](const Frame& /*frame*/) {
      if (!enabled()) teardown(world);
    });
  }

  void update(World& world, const Frame& frame) override {
    // A replay's inputs would be discarded, so it shows what the server made of the recorded ones.
    if (frame.replay) return teardown(world);
    for (auto [entity] : world.query<Authoritative<Controls>, With<State>..., Without<Course>>()) {
      const States state{world.get<State>(entity)...};
      world.add(entity, Course{state, state, state});
    }
    const int due = inputs_due(frame.dt);
    for (auto [entity, course] : world.query<Write<Course>>()) {
      if ((... && world.has<State>(entity)) && steer(world, entity, course, due, frame.dt)) {
        (publish<State>(world, entity, course, frame.dt), ...);
      } else {
        forget(world, entity);
      }
    }
  }

  void teardown(World& world) override {
    for (auto [entity] : world.query<With<Course>>()) forget(world, entity);
  }

 private:
  struct Sent {
    Input input;
    States result;
  };

  struct Course {
    /// What the server should have after the last input that it has applied.
    States expected;
    States previous;
    States current;
    std::deque<Sent> unanswered{};
    std::tuple<detail::ErrorSmoother<State>...> glides{};
    Seconds without_authority{};
    Seconds since_sending{};
  };

  static void forget(World& world, Entity entity) {
    world.remove<Course>(entity);
    (world.remove<Predicted<State>>(entity), ...);
  }

  int inputs_due(Seconds dt) {
    // Or rounding would now and then give a frame of one tick's length no input.
    constexpr Seconds slack{1e-6};
    int due = 0;
    for (ahead_ -= dt; ahead_ < -slack; ahead_ += clock_.tick_duration()) ++due;
    return due;
  }

  /// False once the entity is no longer this client's to predict.
  bool steer(World& world, Entity entity, Course& course, int due, Seconds dt) {
    const bool has_authority = world.has_authority<Controls>(entity);
    reconcile(world, entity, course);
    for (int input = 0; input < due; ++input) {
      course.previous = course.current;
      if (has_authority) offer_input(world, entity, course);
    }
    // After a handover it stays ahead until the server has caught up, or the entity would be seen to step back.
    course.without_authority = has_authority ? Seconds{} : course.without_authority + dt;
    return has_authority || (!course.unanswered.empty() && course.without_authority < options_.max_lead);
  }

  void offer_input(World& world, Entity entity, Course& course) {
    constexpr Seconds reminder_period{0.25};
    course.since_sending += clock_.tick_duration();
    if (static_cast<double>(course.unanswered.size()) * clock_.tick_duration() < options_.max_lead) {
      Input input = send(world, entity, course, pilot_(world, entity));
      run_step(world, entity, InputStep::Run::Predicted, input, course.current);
      course.unanswered.push_back({std::move(input), course.current});
    } else if (course.since_sending >= reminder_period) {
      // A server that was not taking inputs will never answer them. Its answer to an empty one ends the wait.
      send(world, entity, course, {});
    }
  }

  Input send(World& world, Entity entity, Course& course, Input input) {
    input.stamp = {++last_input_, clock_.view_tick()};
    world.emit(entity, input, {.audience = {std::string(server_only)}});
    course.since_sending = {};
    return input;
  }

  void run_step(World& world, Entity entity, InputStep::Run run, const Input& input, States& state) const {
    step_({world, entity, clock_.tick_duration(), run}, input, std::get<State>(state)...);
    (world.round(std::get<State>(state)), ...);
  }

  void take_answers(const World& world, Entity entity, Course& course) const {
    // Those of an earlier grant may have been refused, and then nothing answers them.
    const auto* changes = world.find<AuthorityChanges<Controls>>(entity);
    if (changes != nullptr && changes->back() == Authority::Authoritative) course.unanswered.clear();
    const auto* answers = world.find<ReceivedEvents<InputsApplied>>(entity);
    if (answers == nullptr) return;
    for (const InputsApplied& answer : *answers) {
      if (answer.component != component_id<Controls>) continue;
      for (auto& sent = course.unanswered; !sent.empty() && sent.front().input.stamp.tick <= answer.tick;
           sent.pop_front())
        course.expected = std::move(sent.front().result);
    }
  }

  void reconcile(World& world, Entity entity, Course& course) {
    take_answers(world, entity, course);
    const States& claimed = course.unanswered.empty() ? course.current : course.expected;
    if ((... && detail::same_bits(std::get<State>(claimed), world.get<State>(entity)))) return;
    ++corrections_;
    States state = course.expected = {world.get<State>(entity)...};
    for (Sent& sent : course.unanswered) {
      run_step(world, entity, InputStep::Run::Replayed, sent.input, state);
      sent.result = state;
    }
    (correct(course, std::get<State>(state)), ...);
  }

  template <class T>
  void correct(Course& course, const T& right) const {
    T& previous = std::get<T>(course.previous);
    T& current = std::get<T>(course.current);
    auto& glide = std::get<detail::ErrorSmoother<T>>(course.glides);
    distance_between(current, right) > options_.snap_distance ? glide.clear() : glide.absorb(current, right);
    previous = shifted(right, current, previous);
    current = right;
  }

  template <class T>
  void publish(World& world, Entity entity, Course& course, Seconds dt) const {
    const T& current = std::get<T>(course.current);
    auto& glide = std::get<detail::ErrorSmoother<T>>(course.glides);
    glide.fade(dt, options_.smoothing);
    const T at_frames_end = shifted(current, current, std::get<T>(course.previous), ahead_ / clock_.tick_duration());
    world.add(entity, Predicted<T>{current, glide.apply(at_frames_end)});
  }

  Scene& scene_;
  const ServerClock& clock_;
  Pilot pilot_;
  StepFunction<Input, State...> step_;
  PredictionOptions options_;
  /// How far the latest input reaches past the end of this frame.
  Seconds ahead_{};
  std::uint64_t last_input_ = 0;
  std::uint64_t corrections_ = 0;
  Subscription standing_down_;
};

}  // namespace mayfly
