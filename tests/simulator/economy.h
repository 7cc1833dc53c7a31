#pragma once

#include <mayfly/players.h>

#include <map>
#include <stdexcept>
#include <string>

#include "support/seeds.h"
#include "support/story.h"

namespace mayfly::simulator {

/// Saved characters who buy and sell tokens in groups, some of which throw. No client may see any of it, by a rule with
/// an empty list, so the referees would notice a leak.
class Economy {
 public:
  Economy(Dice& dice, World& world, std::map<std::string, int>& coverage)
      : dice_(dice), world_(world), coverage_(coverage) {}

  /// Before the server's other work in a tick.
  void follow_connections() {
    players_.update(world_, {});
    for (const auto& [connection, joined, avatar] : world_.query<Connected, Avatar>()) {
      const auto [account, is_new] = accounts_.try_emplace(joined.identity.name, Account{world_.id_of(avatar.player)});
      ASSERT_EQ(world_.id_of(avatar.player), account->second.id) << "rule 37: another character";
      ASSERT_EQ(world_.get<game::Exact>(avatar.player), account->second.saved) << "rule 37: progress was lost";
      coverage_["a returning character"] += is_new ? 0 : 1;
    }
    for (const auto& [connection, end, details, avatar] : world_.query<Disconnected, Connection, Avatar>()) {
      ASSERT_TRUE(world_.alive(avatar.player)) << "rule 37: unloaded before the logout was seen";
      accounts_.at(details.identity.name).saved.wide = ++world_.write<game::Exact>(avatar.player).wide;
    }
  }

  /// Runs `answer` in the group that makes the caller's trade.
  void trade(Entity connection, const std::function<void()>& answer) {
    const auto* avatar = world_.find<Avatar>(connection);
    if (avatar == nullptr) return answer();
    game::Exact& purse = world_.write<game::Exact>(avatar->player);
    const EntityId owner = world_.id_of(avatar->player);
    try {
      world_.atomically([&] {
        exchange(purse, owner);
        if (dice_.one_in(3)) throw std::runtime_error("the trade fell through");
      });
    } catch (const std::runtime_error&) {
      ++coverage_["a group that threw"];
    }
    world_.atomically([&] {
      exchange(purse, owner);
      answer();
    });
    coverage_["a trade at logout"] += world_.has<Disconnected>(connection) ? 1 : 0;
    ASSERT_EQ(purse.large, std::ssize(tokens_of(owner))) << "rule 36: half of a trade";
    accounts_.at(world_.get<Connection>(connection).identity.name).saved.large = purse.large;
  }

 private:
  struct Account {
    EntityId id;
    /// `large` counts its tokens, and `wide` its logouts.
    game::Exact saved{};
  };

  static Access hidden() { return {.read = {.any_of = {}}}; }

  std::vector<Entity> tokens_of(EntityId owner) {
    std::vector<Entity> tokens;
    for (const auto& [token, partner] : world_.query<game::Partner>()) {
      if (partner.entity == owner) tokens.push_back(token);
    }
    return tokens;
  }

  void exchange(game::Exact& purse, EntityId owner) {
    const std::vector<Entity> tokens = tokens_of(owner);
    if (tokens.empty() || dice_.one_in(2)) {
      ++purse.large;
      world_.spawn(game::Partner{owner}, hidden());
      return;
    }
    --purse.large;
    dice_.one_in(2) ? world_.destroy(tokens.front()) : world_.remove<game::Partner>(tokens.front());
  }

  Dice& dice_;
  World& world_;
  std::map<std::string, int>& coverage_;
  PlayerSystem players_{[](World& world, Entity, const Identity& who) {
    return world.spawn(game::Exact{}, hidden(), Persistent{who.name});
  }};
  std::map<std::string, Account> accounts_;
};

}  // namespace mayfly::simulator
