#include "hud.h"

#include <algorithm>
#include <tuple>

#include "looks.h"

namespace arena {

using mayfly::rgb;
using mayfly::Text;
using mayfly::Vec2;

void Hud::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  const Vec2 screen = renderer_.size();
  const char* keys = client_.replay() != nullptr
                         ? "Space pause   Left, Right seek   Comma, Period step   Up, Down speed   F3 debug   Esc quit"
                         : "WASD run   Mouse aim and shoot   F3 debug   Esc quit";
  auto& drawings = world.write<mayfly::Graphics>(entity_).drawings = {
      {Text{status(world), 32}, rgb(0xFFFFFF), {screen.x / 2, screen.y / 4}},
      {Text{keys, 14}, rgb(0x90A4AE), {screen.x / 2, screen.y - 14}}};

  std::vector<std::tuple<int, std::string, mayfly::Entity>> ranking;
  for (auto [entity, player] : world.query<Player>()) ranking.emplace_back(-player.takedowns, player.name, entity);
  std::ranges::sort(ranking);
  constexpr std::size_t most_listed = 12;
  ranking.resize(std::min(ranking.size(), most_listed));
  Vec2 row{screen.x - 110, 22};
  for (const auto& [rank, name, entity] : ranking) {
    drawings.insert(drawings.end(), {{mayfly::Rect{{200, 24}}, rgb(0x000000, 0.55F), row},
                                     {Text{name, 15, 0}, color_of(world, entity), row - Vec2{90, 0}},
                                     {Text{std::to_string(-rank), 15, 1}, rgb(0xFFFFFF), row + Vec2{90, 0}}});
    row.y += 24;
  }
}

const char* Hud::status(const mayfly::World& world) const {
  if (client_.state() == mayfly::ClientState::Reconnecting) return "Reconnecting";
  if (!client_.synchronized()) return client_.replay() != nullptr ? "Not connected" : "Connecting";
  if (phase_of(world) == Match::Phase::WAITING) return "Waiting for players";
  if (phase_of(world) != Match::Phase::PLAYING) return "The match is over";
  return world.query<mayfly::Authoritative<Steering>, mayfly::Without<Health>>().empty() ? "" : "You are down";
}

}  // namespace arena
