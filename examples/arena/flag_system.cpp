#include "flag_system.h"

#include "rules.h"

namespace arena {

using mayfly::Position;
using mayfly::Write;

void FlagSystem::update(mayfly::World& world, const mayfly::Frame& frame) {
  if (phase_of(world) != Match::Phase::PLAYING) return;
  if (!world.query<mayfly::AuthorityChanges<Flag>>().empty()) safe_until_ = frame.time + grip_time;

  for (auto [entity, flag, link] : world.query<Write<Flag>, Write<mayfly::Parent>>()) {
    if (standing_at(world, world.entity_with(flag.carrier)) == nullptr) {
      flag.carrier = {};
      safe_until_ = {};
    }
    link.entity = flag.carrier;
  }

  for (auto [entity, snatches, flag, position] :
       world.query<mayfly::CommandRequests<Snatch>, Write<Flag>, Position>()) {
    for (const auto& snatch : snatches) {
      const mayfly::Entity player = world.entity_with(snatch.payload.player);
      const Position* hand = standing_at(world, player);
      if (hand == nullptr || world.get<Player>(player).name != snatch.caller().name) {
        snatch.fail("you are not that player, or you are down");
      } else if (distance(*hand, position) > reach || frame.time < safe_until_) {
        snatch.fail("you missed");
      } else {
        flag.carrier = snatch.payload.player;
        safe_until_ = frame.time + grip_time;
        snatch.respond({});
      }
    }
  }
}

}  // namespace arena
