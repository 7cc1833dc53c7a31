#include "mayfly/interpolation/world_interpolator.h"

#include <optional>
#include <utility>

#include "shown_children.h"
#include "world_observers.h"

namespace mayfly::detail {

class WorldInterpolator::Impl final : public WorldObserver {
 public:
  Impl(Client& client, const Types& types, const Interpolator::Options& options, bool delays_lifetime)
      : world_(client.world()), clock_(client.server_clock()), values_(client, types.shown, options, delays_lifetime) {
    if (types.parent) {
      rotations_.emplace(client, *types.rotation,
                         Interpolator::Options{{}, options.max_extrapolation, options.smoothing}, delays_lifetime);
      links_.emplace(client, *types.parent,
                     Interpolator::Options{link_teleports(world_), options.max_extrapolation, options.smoothing},
                     delays_lifetime);
      children_.emplace(world_, values_, *rotations_, *links_, options.smoothing);
    }
  }

  void begin_frame(const Frame& frame) {
    // Skipped frames have lost their updates, and a seek or the end of a connection takes the view elsewhere.
    const bool has_skipped = std::exchange(next_frame_, frame.number + 1) != frame.number;
    if (std::exchange(is_suspended_, false) || has_skipped || clock_.has_jumped() ||
        world_.has<Disconnected>(world_.connection()))
      clear();
    each([&frame](ShownValues& values) { values.begin_frame(frame.dt); });
  }

  void take_local_values() {
    each([](ShownValues& values) { values.take_local_values(); });
  }

  void draw(Seconds dt, double alpha) {
    if (!children_) return values_.draw(dt, alpha);
    links_->draw(dt, alpha);
    children_->follow_links();
    values_.draw(dt, alpha);
    rotations_->draw(dt, alpha);
    children_->draw(dt);
  }

  void suspend() { is_suspended_ = true; }

  void clear() {
    each([](ShownValues& values) { values.clear(); });
    if (children_) children_->clear();
  }

 private:
  template <class Visit>
  void each(Visit visit) {
    visit(values_);
    if (rotations_) visit(*rotations_);
    if (links_) visit(*links_);
  }

  void observe_predicted_spawn(Entity entity) override {
    if (!is_suspended_) each([entity](ShownValues& values) { values.start_if_picked(entity); });
  }

  void observe(const ChangeSet& changes) override {
    if (is_suspended_) return;
    if (!links_) return values_.observe(changes, nullptr);
    links_->observe(changes, nullptr);
    // The move to or from a seat is drawn as a glide, from the tick of the change.
    values_.observe(changes, [this](Entity entity, std::uint64_t tick) { return links_->last_break(entity) == tick; });
    rotations_->observe(changes,
                        [this](Entity entity, std::uint64_t tick) { return links_->last_break(entity) == tick; });
  }

  World& world_;
  const ServerClock& clock_;
  ShownValues values_;
  std::optional<ShownValues> rotations_;
  std::optional<ShownValues> links_;
  std::optional<ShownChildren> children_;
  std::uint64_t next_frame_ = 0;
  bool is_suspended_ = true;
};

WorldInterpolator::WorldInterpolator(Client& client, const Types& types, const Interpolator::Options& options,
                                     bool delays_lifetime)
    : impl_(std::make_shared<Impl>(client, types, options, delays_lifetime)) {
  World& world = client.world();
  if (!world.has<WorldObservers>(world.connection())) world.add<WorldObservers>(world.connection());
  auto& observers = world.write<WorldObservers>(world.connection()).all;
  std::erase_if(observers, [](const auto& observer) { return observer.expired(); });
  observers.push_back(impl_);
}

WorldInterpolator::~WorldInterpolator() = default;

void WorldInterpolator::begin_frame(const Frame& frame) { impl_->begin_frame(frame); }
void WorldInterpolator::take_local_values() { impl_->take_local_values(); }
void WorldInterpolator::draw(Seconds dt, double alpha) { impl_->draw(dt, alpha); }
void WorldInterpolator::suspend() { impl_->suspend(); }
void WorldInterpolator::clear() { impl_->clear(); }

}  // namespace mayfly::detail
