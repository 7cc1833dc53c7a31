// The part of ZoneServer that follows the world's servers, as the store records them.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "sessions/acceptor.h"
#include "zone_server.h"

namespace mayfly::detail {
namespace {

constexpr Duration loads_period = std::chrono::seconds{1};
/// The other servers have all read a new map of the cells by then.
constexpr Duration map_delay = 4 * Membership::period;

}  // namespace

Report ZoneServer::report() {
  const TimePoint now = context_.clock.now();
  self_.has_bus = start_.bus->is_connected();
  if (self_.phase == Member::Phase::Starting && has_ticked_ && self_.has_bus) self_.phase = Member::Phase::Serving;
  Report report{self_};
  if (now >= next_loads_) {
    next_loads_ = now + loads_period;
    const CellLoads loads = subscriptions_.loads();
    report.self.load = self_.load = std::transform_reduce(loads.begin(), loads.end(), std::uint64_t{0}, std::plus(),
                                                          [](const auto& cell) { return cell.second; });
    report.loads = encode_loads(loads);
  }
  report.started_at = timeline_.from_ms(0);
  report.has_ticked = std::exchange(has_ticked_, false);
  report.applied_transfers = arrivals_.applied();
  return report;
}

void ZoneServer::note_state(WorldState state) {
  timeline_.add(state.clock);
  if (!state.members.contains(self_.id)) return start_.lease->lose();
  for (auto& [sender, transfer] : std::exchange(state.transfers, {})) arrivals_.add(sender, std::move(transfer));
  next_state_ = std::move(state);
}

void ZoneServer::apply_state(TimePoint now) {
  if (!next_state_) return;
  const WorldState before = std::exchange(context_.state, *std::exchange(next_state_, std::nullopt));
  const WorldState& state = context_.state;
  if (state.map != before.map) departures_.review_all();
  if (state.map.region_of(self_.id)) had_cells_at_ = now;
  update_links();
  other_urls_ = list_other_urls();
  if (!std::ranges::equal(std::views::keys(state.members), std::views::keys(before.members)) ||
      state.last_server != before.last_server) {
    directory_.remove_dead(now);
    receiver_.note_death();
    redirect_demands();
  }
  if (state.members.at(self_.id).recovered < state.losses) membership_.recover_soon();
  if (!state.is_settled) membership_.beat_soon();
  resign_if_cut_off(now);
}

void ZoneServer::update_links() {
  for (auto next = links_.begin(); next != links_.end();) {
    const ServerId server = (next++)->first;
    if (context_.state.members.contains(server)) continue;
    context_.logger.info("server {} has left the world", server);
    sender_.forget(server);
    subscriptions_.forget(server);
    links_.remove(server);
    frames_.forget(server);
    requests_.forget(server);
  }
  for (const auto& [server, member] : context_.state.members) {
    if (ServerLink* link = links_.find(server)) {
      link->member = member;
    } else if (server != self_.id) {
      ServerLink& added = links_.add(member);
      directory_.add_server(added);
      wants_.send_all(added);
    }
  }
}

// If the bus is down for all of them, each goes on with its own cells.
void ZoneServer::resign_if_cut_off(TimePoint now) {
  const bool have_others_bus =
      std::ranges::any_of(links_, [](const auto& entry) { return entry.second.member.has_bus; });
  if (start_.bus->is_connected() || !have_others_bus) had_bus_at_ = now;
  if (now - had_bus_at_ <= context_.options.lease || start_.lease->is_lost()) return;
  context_.logger.error("giving up its cells, since the other servers can reach NATS and this one cannot");
  start_.lease->end();
}

// A key that another server of the world has is pulled here, and not unloaded there.
void ZoneServer::redirect_demands() {
  std::set<std::uint64_t> epochs;
  for (const auto& [server, link] : links_) epochs.insert(link.member.epoch);
  start_.services.store->registry().redirect_demands(
      [this, inbox = start_.inbox, epochs = std::move(epochs)](const RoomLease::Demand& demand) {
        if (!epochs.contains(demand.epoch)) return false;
        inbox->post([this, entity = demand.entity] { gatherer_.pull_for_key(entity); });
        return true;
      });
}

std::string ZoneServer::list_other_urls() const {
  constexpr std::size_t most = 8;
  std::vector<const Member*> others;
  for (const auto& [server, member] : context_.state.members) {
    if (server != self_.id && member.phase == Member::Phase::Serving && !member.url.empty()) others.push_back(&member);
  }
  // Each server names those that follow it, so that all get a share.
  std::ranges::rotate(others, std::ranges::upper_bound(others, self_.id, {}, &Member::id));
  std::string urls;
  for (const Member* member : others | std::views::take(most)) urls += (urls.empty() ? "" : " ") + member->url;
  return urls;
}

void ZoneServer::drain() {
  self_.phase = Member::Phase::Draining;
  acceptor_.refuse_new_clients({DisconnectReason::Unavailable, "this server is leaving the world"});
  membership_.beat_soon();
}

bool ZoneServer::is_drained() const {
  const bool has_successor = std::ranges::any_of(context_.state.members, [this](const auto& entry) {
    return entry.first != self_.id && entry.second.phase != Member::Phase::Draining;
  });
  const bool has_entities = context_.world.query<ReadOnlyCopy>().count() != context_.replica.entities().size();
  return !has_successor || (!has_entities && departures_.is_idle() && arrivals_.is_idle() &&
                            context_.clock.now() - had_cells_at_ > map_delay);
}

void ZoneServer::send_clients_away() {
  const Disconnected why{DisconnectReason::Unavailable, "this server is leaving the world"};
  if (other_urls_.empty()) return;
  acceptor_.refuse_new_clients(why);
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) client->stream().hang_up(why);
}

}  // namespace mayfly::detail
