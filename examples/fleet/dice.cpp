#include "dice.h"

#include <mayfly/players.h>

#include <algorithm>
#include <vector>

#include "fleet.mayfly.h"
#include "rules.h"

namespace fleet {
namespace {

// After the first roll, a match waits this long for its other seats to fill.
constexpr mayfly::Seconds longest_wait{1};

void pay(Wallet& loser, Wallet& winner) {
  const std::int64_t amount = std::min(stake, loser.coins);
  loser.coins -= amount;
  loser.lost += amount;
  winner.coins += amount;
  winner.won += amount;
  if (loser.items.empty()) return;
  winner.items.push_back(loser.items.back());
  loser.items.pop_back();
}

}  // namespace

void Dice::initialize(mayfly::World& world) { match_ = world.spawn(Match{}); }

void Dice::update(mayfly::World& world, const mayfly::Frame& frame) {
  const bool is_over = !world.get<Match>(match_).winner.empty();
  for (auto [connection, avatar, requests] : world.query<mayfly::Avatar, mayfly::CommandRequests<Roll>>()) {
    for (const auto& request : requests)
      is_over || !avatar.player ? request.fail("you cannot roll") : request.respond({roll_for(world, avatar.player)});
  }
  const std::size_t roll_count = world.get<Match>(match_).rolls.size();
  if (is_over || roll_count == 0) return;
  first_roll_at_ = first_roll_at_.value_or(frame.time);
  if (roll_count >= room_.room().seats || frame.time >= *first_roll_at_ + longest_wait) settle(world);
}

int Dice::roll_for(mayfly::World& world, mayfly::Entity player) {
  const int value = 1 + static_cast<int>(random_() % 6);
  return world.write<Match>(match_).rolls.try_emplace(world.get<Wallet>(player).name, value).first->second;
}

// A room commits whole ticks, so a crash keeps all of these payments or none.
void Dice::settle(mayfly::World& world) {
  auto& match = world.write<Match>(match_);
  std::vector<Wallet*> players;
  for (auto [player, wallet] : world.query<mayfly::Write<Wallet>>()) {
    if (match.rolls.contains(wallet.name)) players.push_back(&wallet);
  }
  if (players.empty()) return;
  Wallet* winner = std::ranges::max(players, {}, [&match](const Wallet* each) { return match.rolls.at(each->name); });
  for (Wallet* player : players) {
    player->coins += wage;
    ++player->played;
    if (player != winner) pay(*player, *winner);
  }
  match.winner = winner->name;
  room_.set_room_locked(true);
}

}  // namespace fleet
