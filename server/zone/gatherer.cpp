#include "gatherer.h"

#include <algorithm>

namespace mayfly::detail {

void Gatherer::add(PendingCall call) {
  BringTogetherRequest request = mayfly::decode<BringTogetherRequest>(call.request.payload()).value();
  gatherings_.push_back({std::move(call), std::move(request), {context_.tick(), context_.self}});
}

void Gatherer::pull_for_key(std::uint64_t entity) {
  keyed_.try_emplace(entity, context_.tick(), TimePoint{}).first->second.second = context_.clock.now();
}

void Gatherer::pump() {
  const TimePoint now = context_.clock.now();
  std::erase_if(keyed_, [now](const auto& entry) { return now - entry.second.second > Claims::lifetime; });
  for (const auto& [entity, wish] : keyed_) pull(entity, {wish.first, context_.self});
  for (Gathering& gathering : std::exchange(gatherings_, {})) {
    if (!advance(gathering)) {
      gatherings_.push_back(std::move(gathering));
      continue;
    }
    for (const std::uint64_t entity : gathering.request.entities) claims_.remove(entity, gathering.rank);
  }
}

auto Gatherer::pull(std::uint64_t entity, Claims::Rank rank) -> Progress {
  claims_.add(entity, rank, context_.clock.now() + Claims::lifetime + context_.timeline.tick_duration());
  const std::optional<Location> location = finder_.find(entity);
  if (!location) return Progress::Awaited;
  if (location->server == 0) return Progress::Missing;
  if (location->server == context_.self)
    return context_.is_leaving(entity) || claims_.has_earlier_rival(entity, rank) ? Progress::Awaited : Progress::Here;
  if (context_.links.is_silent(location->server)) return Progress::Awaited;
  zone::Pull& pull = *context_.links.find(location->server)->outbox.add_pulls();
  pull.set_entity(entity);
  pull.set_since_tick(rank.since_tick);
  // Nothing says so if it goes to a third server.
  if (!context_.location_of(entity)) finder_.forget(entity);
  return Progress::Awaited;
}

bool Gatherer::advance(const Gathering& gathering) {
  const auto& [call, request, rank] = gathering;
  if (!context_.router.is_pending(call.route)) return true;
  Progress progress = Progress::Here;
  if (is_within_limits(request)) {
    for (const std::uint64_t entity : request.entities) progress = std::max(progress, pull(entity, rank));
  }
  if (progress == Progress::Awaited) return false;
  if (progress == Progress::Missing) {
    context_.router.conclude(call.route, {CommandStatus::NotFound, "there is no such entity"});
    return true;
  }
  call.run_here(context_, [&](CommandStatus status, std::string_view payload, Authors /*authors*/) {
    const Seconds stay{gathering.request.seconds != 0 ? gathering.request.seconds : 0.5};
    for (const std::uint64_t entity : gathering.request.entities) {
      if (status == CommandStatus::Success)
        claims_.add(entity, {0, context_.self}, context_.clock.now() + std::chrono::ceil<Duration>(stay));
    }
    context_.router.conclude(gathering.call.route, {status, std::string(payload)});
  });
  return true;
}

}  // namespace mayfly::detail
