#include "bot_group.h"
#include "connector/connector.h"
#include "numbered.h"

#include <algorithm>
#include <string_view>

namespace mayfly::tool {

BotGroup::BotGroup(detail::Network& network, detail::Destination destination, BotOptions options)
    : destination_(std::move(destination)),
      options_(std::move(options)),
      shared_{network, Seconds(1 / options_.frames_per_second)},
      started_at_(network.now()) {}

void BotGroup::step() {
  const TimePoint now = shared_.network.now();
  const double due = Seconds(now - started_at_).count() * options_.joins_per_second;
  while (bots_.size() < options_.count && static_cast<double>(bots_.size()) <= due) {
    detail::Credentials own = detail::credentials_of(options_.client);
    own.join_payload = with_number(own.join_payload, bots_.size() + 1);
    if (!options_.tokens.empty()) own.token = options_.tokens.at(bots_.size());
    bots_.emplace_back(shared_, destination_, std::move(own));
  }
  shared_.network.poll();
  for (Bot& bot : bots_) bot.step();

  if (bots_.size() < options_.count) return;
  const auto is_settled = [](const Bot& bot) { return bot.has_joined() || bot.has_ended(); };
  if (!deadline_ && std::ranges::all_of(bots_, is_settled)) deadline_ = now + options_.duration;
  if (deadline_ && (now >= *deadline_ || std::ranges::all_of(bots_, &Bot::has_ended))) leave();
}

void BotGroup::leave() {
  for (Bot& bot : bots_) bot.leave();
  is_over_ = true;
}

}  // namespace mayfly::tool
