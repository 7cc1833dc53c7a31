#include "mayfly/frame/scene.h"

#include "base/then.h"
#include "frame_hooks.h"
#include "replicator.h"
#include "schedule.h"
#include "subscribers.h"

namespace mayfly {

using detail::run_then;
using detail::WorldAccess;

struct Scene::Parts {
  explicit Parts(World& world) : schedule(world) {}

  detail::Schedule schedule;
  detail::Subscribers<UpdateFrame> update_subscribers;
  detail::Subscribers<RenderScene> render_subscribers;
};

Scene::Scene(LoopOptions options, detail::FrameHooks* hooks)
    : loop_(std::move(options)), hooks_(hooks), parts_(std::make_unique<Parts>(world_)) {}

Scene::~Scene() { remove_all_systems(); }

void Scene::add_system(std::unique_ptr<System> system) {
  if (!system) detail::misuse({"add_system() was given a null system"});
  if (system->needs_server() && WorldAccess::replicator(world_).host() == nullptr) {
    const std::string& name = system->options().name;
    detail::misuse({name.empty() ? "that system" : name.c_str(), " is for a server: add it to the Server's scene"});
  }
  parts_->schedule.add(std::move(system));
}

void Scene::remove_system(System& system) { parts_->schedule.remove(system); }

void Scene::remove_all_systems() { parts_->schedule.clear(); }

std::vector<const System*> Scene::systems() const { return parts_->schedule.systems(); }

void Scene::step(TimePoint now) {
  require_idle();
  parts_->schedule.start();
  const Loop::Step step = loop_.advance(now);
  const int frames = run_frames(step);
  if (frames == 0 && hooks_ != nullptr) hooks_->keep_alive();
  undrawn_time_ += step.elapsed;
  if (frames == 0 && loop_.options().render_only_after_update) return;
  draw(std::exchange(undrawn_time_, {}), pacer() != nullptr ? pacer()->alpha() : step.alpha);
}

void Scene::begin_frame() {
  require_idle();
  parts_->schedule.start_engine_systems();
  open_frame(loop_.measure_engine_frame(), /*in_engine_loop=*/true);
  bool is_finished = false;
  run_then(
      [&] {
        parts_->schedule.begin_engine_pass(frame_);
        is_finished = true;
      },
      [&] {
        if (!is_finished) close_frame(is_finished);
      });
}

void Scene::end_frame() {
  if (phase_ != Phase::Frame || !frame_.in_engine_loop) detail::misuse({"end_frame() needs a begin_frame() before it"});
  bool is_finished = false;
  run_then(
      [&] {
        parts_->schedule.end_engine_pass(frame_);
        is_finished = true;
      },
      [&] { close_frame(is_finished); });
}

Subscription Scene::subscribe(std::optional<Entity> owner, std::function<void(const UpdateFrame&)> callback) {
  return parts_->update_subscribers.add(owner, std::move(callback));
}

Subscription Scene::subscribe(std::optional<Entity> owner, std::function<void(const RenderScene&)> callback) {
  return parts_->render_subscribers.add(owner, std::move(callback));
}

Subscription Scene::subscribe(std::optional<Entity> owner, std::function<void(const SystemTimed&)> callback) {
  return parts_->schedule.timers.add(owner, std::move(callback));
}

void Scene::name_if_unnamed(System& system, std::string_view type) {
  if (!system.options_.name.empty()) return;
  // Strip namespaces, since compilers spell them differently, especially anonymous ones.
  std::string& name = system.options_.name;
  for (const char letter : type) {
    // A colon ends a scope name: erase back to the start of the template argument, or of the whole name.
    const bool starts_argument = letter == ' ' && name.ends_with(',');
    if (letter == ':') {
      name.erase(name.find_last_of("<,") + 1);
    } else if (!starts_argument) {
      name += letter;
    }
  }
}

void Scene::require_idle() const {
  if (phase_ != Phase::Idle) detail::misuse({"a frame or a Draw pass is already running: let it end first"});
}

detail::FramePacer* Scene::pacer() const { return hooks_ != nullptr ? hooks_->pacer() : nullptr; }

int Scene::run_frames(const Loop::Step& step) {
  const bool is_paced = pacer() != nullptr;
  if (is_paced) pacer()->advance_time(step.elapsed);
  int frames = 0;
  // Any frame may start or end a replay.
  for (; !loop_.paused() && is_paced == (pacer() != nullptr); ++frames) {
    if (is_paced ? !pacer()->is_frame_due() : frames == step.frames) break;
    update(step.dt);
  }
  return frames;
}

void Scene::open_frame(Seconds dt, bool in_engine_loop) {
  require_idle();
  frame_.dt = dt;
  frame_.replay = false;
  frame_.in_engine_loop = in_engine_loop;
  if (hooks_ != nullptr) hooks_->receive(frame_);
  WorldAccess::replicator(world_).publish();
  phase_ = Phase::Frame;
}

void Scene::close_frame(bool is_finished) {
  if (!is_finished && hooks_ != nullptr) hooks_->note_throw();
  frame_.time += frame_.dt;
  phase_ = Phase::Idle;
  run_then(
      [this] {
        if (hooks_ != nullptr) hooks_->send();
      },
      [this] {
        const Frame frame = frame_;
        ++frame_.number;
        parts_->schedule.run_clean_up(frame);
      });
}

void Scene::update(Seconds dt) {
  open_frame(dt, /*in_engine_loop=*/false);
  bool is_finished = false;
  run_then(
      [&] {
        parts_->update_subscribers.call(world_, {frame_});
        parts_->schedule.run_pass(SystemType::Update, frame_);
        is_finished = true;
      },
      [&] { close_frame(is_finished); });
}

void Scene::draw(Seconds dt, double alpha) {
  const Frame frame{frame_.number, dt, frame_.time, alpha, frame_.replay};
  phase_ = Phase::Draw;
  WorldAccess::set_drawing(world_, true);
  run_then(
      [&] {
        parts_->render_subscribers.call(world_, {frame});
        parts_->schedule.run_pass(SystemType::Draw, frame);
      },
      [this] {
        WorldAccess::set_drawing(world_, false);
        phase_ = Phase::Idle;
      });
}

}  // namespace mayfly
