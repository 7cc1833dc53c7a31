#include "mayfly/debug.h"
#include "ledger_renderer.h"
#include "mayfly/gameplay.h"
#include "support/story.h"

namespace mayfly {
namespace {

using ::testing::Contains;
using ::testing::MatchesRegex;

constexpr DebugOptions no_part{false, false, false, false, false, false, false};

struct Screen {
  LedgerRenderer renderer;
};

struct Overlay : Screen, Story {
  Overlay() {
    for (Peer* peer : std::initializer_list<Peer*>{&server, &ann}) peer->world().add(in(*peer, id), Transform{{10, 0}});
  }

  template <class P>
  DebugSystem& watch(P& peer, bool DebugOptions::* part) {
    const auto& graphics = peer.scene().template add_system<GraphicsSystem>(peer.scene(), renderer);
    auto& debug = peer.scene().template add_system<DebugSystem>(peer, graphics, no_part);
    debug.shows.*part = true;
    rig.tick(2);
    return debug;
  }

  [[nodiscard]] double rightmost() const {
    double x = 0;
    for (const auto& mark : renderer.marks) {
      for (const Vec2 point : mark.points) x = std::max(x, point.x);
    }
    return x;
  }

  EntityId id = spawn(Position{}, Health{}, Interest{});
};

TEST_F(Overlay, IsSwitchedWhileRunning) {
  DebugSystem& debug = watch(ann, &DebugOptions::ids);
  for (const bool is_on : {true, false, true}) {
    debug.set_enabled(is_on);
    rig.tick();
    EXPECT_EQ(renderer.texts, is_on ? std::vector{"#" + std::to_string(id.value)} : std::vector<std::string>{});
  }
}

TEST_F(Overlay, ShowsColliders) {
  ann.world().add(in(ann, id), Collider{Rect{{40, 40}}});
  watch(ann, &DebugOptions::colliders);
  EXPECT_EQ(renderer.marks.size(), 4);
  EXPECT_NEAR(rightmost(), 430, 1);
}

TEST_F(Overlay, ShowsVelocitiesWithOrWithoutMotion) {
  watch(ann, &DebugOptions::velocities);
  EXPECT_THAT(renderer.marks, IsEmpty());
  for (int tick = 0; tick < 50; ++tick) {
    ann.world().write<Transform>(in(ann, id)).position.x += 2;
    rig.tick();
  }
  EXPECT_NEAR(rightmost(), 510 + 25, 0.1);
  ann.world().add(in(ann, id), Motion{{400, 0}});
  rig.tick();
  EXPECT_NEAR(rightmost(), 510 + 100, 0.1);
}

TEST_F(Overlay, AClientSaysWhatItWrites) {
  give<Health, Position>(id, ann);
  watch(ann, &DebugOptions::authority);
  EXPECT_THAT(renderer.texts, ElementsAre("mine: Position Health"));
}

TEST_F(Overlay, AServerSaysWhoWritesWhat) {
  give<Health>(id, ann);
  give<Position>(id, bob);
  watch(server, &DebugOptions::authority);
  EXPECT_THAT(renderer.texts, ElementsAre("ann: Health", "bob: Position"));
}

TEST_F(Overlay, ShowsInterestAreas) {
  write<Interest>(server, id).queries = {{.constraint = {.any_of = {{.sphere = Sphere{100, {.x = 5}, true}}}}}};
  watch(server, &DebugOptions::interest);
  EXPECT_NEAR(rightmost(), 515, 1);
}

TEST_F(Overlay, FlashesAtAnUpdateOfAnyComponent) {
  watch(ann, &DebugOptions::updates);
  EXPECT_THAT(renderer.marks, IsEmpty());
  write<Health>(server, id).current = 1;
  rig.tick();
  EXPECT_NEAR(rightmost(), 416, 1);
  rig.tick(15);
  EXPECT_THAT(renderer.marks, IsEmpty());
}

TEST_F(Overlay, GraphsTheRoundTripTheBytesAndTheSystems) {
  rig.link(ann).set_latency(60ms);
  watch(ann, &DebugOptions::graphs);
  for (int tick = 0; tick < 100; ++tick) {
    write<Health>(server, id).current = tick;
    rig.tick();
  }
  EXPECT_THAT(renderer.texts, Contains("round trip 120.0 ms"));
  EXPECT_THAT(renderer.texts, Contains(MatchesRegex("in 0[.][5-9] kB/s")));
  EXPECT_THAT(renderer.texts, Contains("GraphicsSystem"));
}

}  // namespace
}  // namespace mayfly
