#pragma once

#include <mayfly/common.h>

#include "market.mayfly.h"

namespace market {

// Moves a good's index halfway to the price of each sale. Write<> matches only at the peer with authority, so any
// number of workers may run it.
struct Pricing : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [exchange, sales, index] : world.query<mayfly::ReceivedEvents<Sold>, mayfly::Write<PriceIndex>>()) {
      for (const Sold& sale : sales) {
        const auto paid = static_cast<double>(sale.offer.price);
        double& price = index.prices.try_emplace(sale.offer.good, paid).first->second;
        price = (price + paid) / 2;
      }
    }
  }
};

}  // namespace market
