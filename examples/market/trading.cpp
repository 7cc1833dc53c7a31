#include "trading.h"

#include "market.mayfly.h"
#include "traders.h"

// Each handler makes all its checks before its first write, so a refusal changes nothing. The store holds whole
// ticks, so a crash cannot split a trade, and respond_durably() holds the answer back until the tick is on disk.

namespace market {
namespace {

// Keeps count * price far from overflow. Coins and goods only change hands, so their sums need no limit.
constexpr std::int64_t max_amount = 1'000'000;

std::int64_t stock_of(const Inventory& inventory, const std::string& good) {
  const auto found = inventory.goods.find(good);
  return found == inventory.goods.end() ? 0 : found->second;
}

void post(mayfly::World& world, mayfly::Entity seller, const mayfly::CommandRequest<Post>& request) {
  const auto& [good, count, price] = request.payload;
  if (count < 1 || count > max_amount) return request.fail("the count must be from 1 to 1000000");
  if (price < 1 || price > max_amount) return request.fail("the price must be from 1 to 1000000");
  if (count > stock_of(world.get<Inventory>(seller), good)) return request.fail("you do not have that many");

  world.write<Inventory>(seller).goods[good] -= count;
  const Offer offer{.seller = world.id_of(seller), .good = good, .count = count, .price = price};
  request.respond_durably({.id = world.id_of(world.spawn(offer, mayfly::Persistent{}))});
}

void cancel(mayfly::World& world, mayfly::Entity seller, const mayfly::CommandRequest<Cancel>& request) {
  const mayfly::Entity entity = world.entity_with(request.payload.id);
  const auto* offer = world.find<Offer>(entity);
  if (offer == nullptr) return request.fail("there is no such offer");
  if (offer->seller != world.id_of(seller)) return request.fail("that offer is not yours");

  world.write<Inventory>(seller).goods[offer->good] += offer->count;
  world.destroy(entity);
  request.respond_durably(request.payload);
}

void buy(mayfly::World& world, mayfly::Entity buyer, const mayfly::CommandRequest<Buy>& request) {
  const mayfly::Entity entity = world.entity_with(request.payload.id);
  const auto* offer = world.find<Offer>(entity);
  if (offer == nullptr) return request.fail("there is no such offer");
  const mayfly::Entity seller = world.entity_with(offer->seller);
  if (seller == buyer) return request.fail("that offer is your own");
  const std::int64_t cost = offer->count * offer->price;
  if (cost > world.get<Inventory>(buyer).coins) return request.fail("you cannot afford it");

  world.write<Inventory>(buyer).coins -= cost;
  world.write<Inventory>(seller).coins += cost;
  world.write<Inventory>(buyer).goods[offer->good] += offer->count;
  for (auto [exchange] : world.query<mayfly::With<Exchange>>())
    world.emit(exchange, Sold{.offer = *offer, .buyer = world.id_of(buyer)});
  world.destroy(entity);
  request.respond_durably(request.payload);
}

template <class Command>
void answer(mayfly::World& world, auto handler) {
  for (auto [connection, requests] : world.query<mayfly::CommandRequests<Command>>()) {
    const auto* seat = world.find<Seat>(connection);
    for (const auto& request : requests)
      seat != nullptr ? handler(world, seat->trader, request) : request.fail("only players trade");
  }
}

}  // namespace

void Trading::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  answer<Post>(world, post);
  answer<Cancel>(world, cancel);
  answer<Buy>(world, buy);
}

}  // namespace market
