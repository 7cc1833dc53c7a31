#include "rules.h"

#include "market.mayfly.h"
#include "traders.h"
#include "trading.h"

namespace market {

void add_rules(mayfly::Server& server) {
  // After a restart, the store has brought the exchange back.
  if (server.world().query<Exchange>().empty()) {
    mayfly::Access access;
    mayfly::set_writers<PriceIndex>(access, {.any_of = {"worker"}});
    server.world().spawn(Exchange{}, PriceIndex{}, access, mayfly::Persistent{});
  }
  server.scene().add_system<Traders>();  // First, so that a player can trade in the tick of joining.
  server.scene().add_system<Trading>();
}

}  // namespace market
