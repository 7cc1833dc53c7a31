#include "game_plugin.h"

#include "mayfly/gameplay/tween.h"

namespace mayfly::test {
namespace {

using game::Health;

struct Marker {
  int value = 0;
};

const GamePlugin plugin{
    .schema = []() -> const Schema& { return game::schema(); },
    .health_key = &detail::type_key<Health>,
    .decorate =
        [](World& world, Entity entity) {
          world.add(entity, Score{7});
          world.add(entity, Marker{1});
          return world.get<Health>(entity).current;
        },
    .damage =
        [](World& world, Entity entity, int amount) {
          world.write<Health>(entity).current -= amount;
          world.emit(entity, game::Damaged{amount});
        },
    .count_damage =
        [](World& world) {
          int total = 0;
          for (const auto& [entity, events] : world.query<ReceivedEvents<game::Damaged>>()) {
            for (const game::Damaged& event : events) total += event.amount;
          }
          return total;
        },
    .refuse_negative_health =
        [](Server& server) {
          server.validate<Health>([](const WriteAttempt<Health>& write) { return write.after.current >= 0; });
        },
    .points_in = [](const RequestContext& context) { return context.get<Score>() ? context.get<Score>()->points : -1; },
    .tween_score = [](World& world, Entity entity, int to) { tween(world, entity, &Score::points, to); },
    .angle_table = detail::Reflect<Angle>::table};

}  // namespace

extern "C" const GamePlugin* game_plugin() { return &plugin; }

}  // namespace mayfly::test
