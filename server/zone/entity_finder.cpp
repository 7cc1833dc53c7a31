#include "entity_finder.h"

namespace mayfly::detail {
namespace {

/// Shorter than the time for which a server remembers what it has handed over.
constexpr Duration search_lifetime = std::chrono::seconds{1};

}  // namespace

std::optional<Location> EntityFinder::find(std::uint64_t entity) {
  if (const std::optional<Location> known = context_.location_of(entity))
    return context_.is_between_owners(entity) ? std::nullopt : known;
  auto [entry, is_new] = searches_.try_emplace(entity);
  Search& search = entry->second;
  const bool has_failed = !search.found && search.awaited.empty() && search.is_inconclusive;
  if (is_new || (has_failed && search.started_at_tick != context_.tick())) start(entity, search);
  if (search.found || !search.awaited.empty() || search.is_inconclusive) return search.found;
  search.has_reported_missing = true;
  return Location{};
}

void EntityFinder::start(std::uint64_t entity, Search& search) {
  search = {++last_id_, context_.tick(), context_.clock.now()};
  search.is_inconclusive = !context_.state.is_settled || context_.is_in_transit(entity);
  for (auto& [server, link] : context_.links) {
    search.awaited.insert(server);
    if (context_.links.is_silent(server)) continue;
    zone::Search& message = *link.outbox.add_searches();
    message.set_id(search.id);
    message.mutable_location()->set_entity(entity);
  }
}

void EntityFinder::end_tick() {
  std::erase_if(searches_, [now = context_.clock.now()](const auto& entry) {
    return entry.second.has_reported_missing || now - entry.second.started > search_lifetime;
  });
}

void EntityFinder::answer(ServerLink& link, const zone::Search& search) {
  const std::uint64_t entity = search.location().entity();
  const Location known = context_.location_of(entity).value_or(Location{});
  zone::Search& found = *link.outbox.add_found() = search;
  if (known.server == context_.self) to_message(entity, known, *found.mutable_location());
  found.set_is_in_transit(context_.is_in_transit(entity));
}

void EntityFinder::apply(ServerId server, const zone::Search& found) {
  const auto entry = searches_.find(found.location().entity());
  if (entry == searches_.end() || entry->second.id != found.id()) return;
  Search& search = entry->second;
  search.awaited.erase(server);
  search.is_inconclusive = search.is_inconclusive || found.is_in_transit();
  if (found.location().server() != 0) search.found = {server, found.location().version()};
}

}  // namespace mayfly::detail
