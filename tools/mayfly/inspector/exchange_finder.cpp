#include "exchange_finder.h"

#include <algorithm>

namespace mayfly::tool {

std::optional<Exchange> ExchangeFinder::find(const Item& command, std::uint64_t tick) {
  constexpr std::uint64_t window_length = 64;
  if (!reader_ || !window_.contains(tick)) {
    const std::uint64_t first = tick - tick % window_length;
    window_ = {first, first + (window_length - 1)};
    start_before(first);
  }
  std::optional<Exchange> found = read_until_found(command, tick);
  // The request is before the keyframe. Double the distance, so that a slow response costs a constant factor more.
  while (command.kind == Item::Kind::CommandResponses && (!found || found->is_inherited) && reader_->start() != 0) {
    const std::uint64_t start = reader_->start();
    start_before(start - std::min(start, window_.first - start));
    found = read_until_found(command, tick);
  }
  return found;
}

std::optional<Item> ExchangeFinder::read_counterpart(const Item& command, const Exchange& exchange) const {
  const bool is_request = command.kind == Item::Kind::CommandRequests;
  if (is_request ? !exchange.is_answered() : exchange.is_inherited) return std::nullopt;
  const std::uint64_t tick = is_request ? exchange.answered_tick : exchange.asked_tick;
  ItemReader reader(recording_, {.first_tick = tick});
  while (reader.open_tick() <= tick && reader.next()) {
    for (const DatedItem& dated : reader.items()) {
      const Item& other = dated.item;
      if (other.is_command() && other.kind != command.kind && !dated.is_inherited &&
          Exchange::key_of(other) == Exchange::key_of(command))
        return other;
    }
  }
  return std::nullopt;
}

void ExchangeFinder::start_before(std::uint64_t tick) {
  reader_.emplace(recording_, ItemReader::Options{.first_tick = tick});
  pending_.clear();
  answered_.clear();
}

std::optional<Exchange> ExchangeFinder::read_until_found(const Item& command, std::uint64_t tick) {
  const Exchange::Key key = Exchange::key_of(command);
  const Place place{tick, command.kind, key};
  const auto may_follow = [&] { return reader_->open_tick() <= tick || pending_.contains(key); };
  while (!answered_.contains(place) && may_follow() && reader_->next()) {
    for (const DatedItem& dated : reader_->items()) take(dated);
  }
  if (const auto found = answered_.find(place); found != answered_.end()) return found->second;
  const auto waiting = pending_.find(key);
  return waiting != pending_.end() ? std::optional(waiting->second) : std::nullopt;
}

void ExchangeFinder::take(const DatedItem& dated) {
  const Exchange::Key key = Exchange::key_of(dated.item);
  if (dated.item.kind == Item::Kind::CommandRequests && dated.tick <= window_.last) pending_.try_emplace(key, dated);
  if (dated.item.kind != Item::Kind::CommandResponses) return;
  const auto node = pending_.extract(key);
  if (node.empty()) return;
  Exchange& exchange = node.mapped();
  exchange.answer(dated);
  if (window_.contains(exchange.asked_tick))
    answered_.try_emplace({exchange.asked_tick, Item::Kind::CommandRequests, key}, exchange);
  if (window_.contains(dated.tick)) answered_.try_emplace({dated.tick, Item::Kind::CommandResponses, key}, exchange);
}

}  // namespace mayfly::tool
