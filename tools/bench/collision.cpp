#include <chrono>
#include <cmath>
#include <random>

#include "figures.h"
#include "mayfly/gameplay.h"
#include "runs.h"

namespace bench {
namespace {

/// Circles and boxes 1 m wide, one per 9 square metres, that turn at random on any collision.
class Crowd {
 public:
  explicit Crowd(int count) : count_(count), half_width_(1.5 * std::sqrt(count)) {
    using mayfly::Collider, mayfly::Rect, mayfly::Transform;
    scene_.add_system<mayfly::MotionSystem>();
    scene_.add_system<mayfly::CollisionSystem>();
    mayfly::World& world = scene_.world();
    for (const double side : {-half_width_, half_width_}) {
      world.create_local(Transform{{side, 0}}, Collider{Rect{{0.1, 2 * half_width_}}});
      world.create_local(Transform{{0, side}}, Collider{Rect{{2 * half_width_, 0.1}}});
    }
    std::uniform_real_distribution inside(2 - half_width_, half_width_ - 2);
    for (int index = 0; index < count; ++index) {
      if (index % 20 == 0) world.create_local(Transform{{inside(random_), inside(random_)}}, Collider{Rect{{1, 1}}});
      world.create_local(Transform{{inside(random_), inside(random_)}}, mayfly::Motion{any_velocity()}, mayfly::Body{},
                         index % 2 == 0 ? Collider{mayfly::Circle{0.5}} : Collider{Rect{{1, 1}}});
    }
  }

  /// Returns the microseconds per body per frame.
  double run(int frames) {
    const auto started = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; ++frame) scene_.step(now_ += std::chrono::milliseconds{20});
    return mayfly::Seconds(std::chrono::steady_clock::now() - started).count() * 1e6 / frames / count_;
  }

  [[nodiscard]] bool is_valid() const {
    for (auto [entity, transform, body] : scene_.world().query<mayfly::Transform, mayfly::Body>()) {
      if (std::max(std::abs(transform.position.x), std::abs(transform.position.y)) > half_width_) return false;
    }
    return contacts_ > count_;
  }

 private:
  mayfly::Vec2 any_velocity() { return mayfly::rotated({4, 0}, std::uniform_real_distribution(0.0, 6.28)(random_)); }

  struct Turning final : mayfly::System {
    explicit Turning(Crowd& owner) : crowd(owner) {}
    void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
      for (auto [entity, motion, contacts] : world.query<mayfly::Write<mayfly::Motion>, mayfly::PostCollisions>()) {
        motion.velocity = crowd.any_velocity();
        ++crowd.contacts_;
      }
    }
    Crowd& crowd;
  };

  int count_;
  double half_width_;
  std::mt19937 random_{1};
  mayfly::Scene scene_;
  Turning& turning_ = scene_.add_system<Turning>(*this);
  mayfly::TimePoint now_{};
  std::int64_t contacts_ = 0;
};

/// Sparks that fly out of one point and collide only with the floor. Returns the microseconds per spark per frame.
double run_burst(int count, bool& is_verified) {
  using mayfly::Collider, mayfly::Transform;
  constexpr int frames = 50;
  mayfly::Scene scene;
  scene.add_system<mayfly::MotionSystem>();
  scene.add_system<mayfly::CollisionSystem>();
  scene.world().create_local(Transform{{0, 2}}, Collider{mayfly::Rect{{100, 1}}});
  for (int spark = 0; spark < count; ++spark) {
    scene.world().create_local(Transform{}, mayfly::Motion{mayfly::rotated({1 + spark % 20, 0}, spark)}, mayfly::Body{},
                               Collider{.figure = mayfly::Circle{0.05}, .group = {.category = 2, .mask = 1}});
  }
  const auto started = std::chrono::steady_clock::now();
  for (int frame = 0; frame < frames; ++frame) scene.step(mayfly::TimePoint{} + frame * std::chrono::milliseconds{20});
  const mayfly::Seconds taken = std::chrono::steady_clock::now() - started;
  for (auto [spark, transform, body] : scene.world().query<Transform, mayfly::Body>())
    is_verified = is_verified && transform.position.y < 1.5;
  return taken.count() * 1e6 / frames / count;
}

}  // namespace

bool run_collision() {
  Figures line("collision");
  bool is_verified = true;
  for (const int count : {100, 1'000, 10'000}) {
    Crowd crowd(count);
    crowd.run(20);
    line.add(fmt::format("usPerBodyOf{}", count), crowd.run(2'000'000 / count), 3);
    is_verified = is_verified && crowd.is_valid();
    line.add(fmt::format("usPerSparkOf{}", count), run_burst(count, is_verified), 3);
  }
  return line.print(is_verified);
}

}  // namespace bench
