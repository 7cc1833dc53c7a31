#include "bots/swarm.h"

#include <algorithm>
#include <string_view>

namespace mayfly::tool {
namespace {

std::string with_number(std::string payload, std::size_t number) {
  constexpr std::string_view mark = "{n}";
  for (std::size_t at = 0; (at = payload.find(mark, at)) != std::string::npos;)
    payload.replace(at, mark.size(), std::to_string(number));
  return payload;
}

}  // namespace

Swarm::Swarm(detail::Network& network, detail::Url url, SwarmOptions options)
    : url_(std::move(url)),
      options_(std::move(options)),
      shared_{network, Seconds(1 / options_.frames_per_second)},
      started_at_(network.now()) {}

void Swarm::step() {
  const TimePoint now = shared_.network.now();
  const double due = Seconds(now - started_at_).count() * options_.joins_per_second;
  while (bots_.size() < options_.count && static_cast<double>(bots_.size()) <= due) {
    bots_.emplace_back(shared_, url_, with_number(options_.join_payload, bots_.size() + 1));
  }
  shared_.network.poll();
  for (Bot& bot : bots_) bot.step();

  if (bots_.size() < options_.count) return;
  const auto is_settled = [](const Bot& bot) { return bot.has_joined() || bot.has_ended(); };
  if (!deadline_ && std::ranges::all_of(bots_, is_settled)) deadline_ = now + options_.duration;
  if (deadline_ && (now >= *deadline_ || std::ranges::all_of(bots_, &Bot::has_ended))) leave();
}

void Swarm::leave() {
  for (Bot& bot : bots_) bot.leave();
  is_over_ = true;
}

}  // namespace mayfly::tool
