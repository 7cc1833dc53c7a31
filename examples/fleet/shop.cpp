#include "shop.h"

#include <mayfly/players.h>

#include <algorithm>

#include "fleet.mayfly.h"
#include "rules.h"

namespace fleet {
namespace {

void buy(mayfly::World& world, mayfly::Entity player, const mayfly::CommandRequest<Buy>& request) {
  const std::string& receipt = request.payload.receipt;
  if (!player) return request.fail("only players buy");
  if (receipt.empty() || receipt.size() > 64) return request.fail("a receipt has 1 to 64 bytes");
  if (std::ranges::count(world.get<Wallet>(player).receipts, receipt) != 0) return request.respond_durably({});
  if (world.get<Wallet>(player).coins < item_price) return request.fail("you cannot afford it");

  auto& wallet = world.write<Wallet>(player);
  wallet.coins -= item_price;
  wallet.items.push_back(receipt);
  wallet.receipts.push_back(receipt);
  request.respond_durably({});
}

}  // namespace

void Shop::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  for (auto [connection, avatar, requests] : world.query<mayfly::Avatar, mayfly::CommandRequests<Buy>>()) {
    for (const auto& request : requests) buy(world, avatar.player, request);
  }
}

}  // namespace fleet
