#include "traders.h"

#include "market.mayfly.h"

namespace market {
namespace {

// A trader is not tied to its connection, since a seller who is away must still be paid.
mayfly::Entity spawn_trader(mayfly::World& world, const mayfly::Identity& identity) {
  mayfly::Access access;
  mayfly::set_readers<Inventory>(access, mayfly::only(identity));
  const Inventory gift{.coins = 100, .goods = {{"iron", 10}, {"wool", 10}}};
  return world.spawn(Trader{.name = identity.name}, gift, access, mayfly::Persistent{});
}

}  // namespace

// The store has brought back those of earlier runs.
void Traders::initialize(mayfly::World& world) {
  for (auto [entity, trader] : world.query<Trader>()) by_name_[trader.name] = entity;
}

void Traders::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  for (auto [connection, joined] : world.query<mayfly::Connected>()) {
    if (joined.identity.has(mayfly::worker_attribute)) continue;
    mayfly::Entity& trader = by_name_[joined.identity.name];
    if (!trader) trader = spawn_trader(world, joined.identity);
    world.add(connection, Seat{trader});
  }
}

}  // namespace market
