#include "report.h"

#include "market.mayfly.h"

namespace market {

void report(const mayfly::World& world, std::ostream& out) {
  // This needs no filter: a player is sent no inventory but their own.
  for (auto [entity, trader, inventory] : world.query<Trader, Inventory>()) {
    out << trader.name << " has " << inventory.coins << " coins";
    for (const auto& [good, count] : inventory.goods) out << ", " << count << ' ' << good;
    out << '\n';
  }
  for (auto [entity, offer] : world.query<Offer>()) {
    // In a large market, an offer may arrive a tick before its seller.
    const auto* seller = world.find<Trader>(world.entity_with(offer.seller));
    out << "offer " << world.id_of(entity).value << ": " << (seller != nullptr ? seller->name : "someone") << " sells "
        << offer.count << ' ' << offer.good << " at " << offer.price << '\n';
  }
  for (auto [entity, index] : world.query<PriceIndex>())
    for (const auto& [good, price] : index.prices) out << good << " trades at " << price << '\n';
}

}  // namespace market
