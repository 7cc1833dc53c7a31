#include "departures.h"

#include <algorithm>

#include "mayfly/schema/codec.h"

namespace mayfly::detail {
namespace {

/// Bounds a tick's work when many cells move at once.
constexpr std::size_t max_families_leaving = 1000;
/// Long enough for the receiver to have applied the Transfer, even if it has to read it from the store.
constexpr Duration tombstone_time = std::chrono::seconds{2};
/// A handover commits the whole tick, so entities that have only just passed the margin wait to share a commit.
constexpr std::uint64_t ticks_between_crossings = 5;
/// How far past the margin an entity may be and still wait, as a fraction of a cell.
constexpr double waiting_zone = 0.25;

}  // namespace

void Departures::review_all() {
  for (std::uint32_t slot = 0; slot < context_.replica.slot_count(); ++slot) {
    if (context_.owns(slot)) candidates_.insert(candidates_.end(), slot);
  }
}

void Departures::advance(const std::vector<std::uint32_t>& moved) {
  for (const TimePoint now = context_.clock.now(); !tombstones_.empty() && tombstones_.front().until <= now;
       tombstones_.pop_front()) {
    const auto handed = context_.handed.find(tombstones_.front().entity);
    if (handed != context_.handed.end() && handed->second == tombstones_.front().version) context_.handed.erase(handed);
  }
  // These go first, so that a cancelled family can be part of a new departure.
  for (auto next = leaving_.begin(); next != leaving_.end();) {
    auto& [root, departure] = *next;
    const Step step = advance(root, departure);
    if (step == Step::Cancelled) std::ranges::for_each(departure.members, std::bind_front(&Departures::keep, this));
    if (step == Step::Ready) ready_.push_back(std::move(departure));
    next = step == Step::Waiting ? std::next(next) : leaving_.erase(next);
  }
  candidates_.insert(moved.begin(), moved.end());
  for (const std::uint64_t entity : parts_.claims.entities()) {
    if (const std::optional<std::uint32_t> slot = context_.replica.slot_of(entity)) candidates_.insert(*slot);
  }
  if (parts_.store.can_commit()) start_departures();
}

void Departures::start_departures() {
  for (auto next = candidates_.begin(); next != candidates_.end() && leaving_.size() < max_families_leaving;) {
    const std::uint32_t slot = *next;
    const bool may_leave =
        context_.owns(slot) && !context_.replica.record(slot).detached && context_.entity(slot).leaving_for == 0;
    const std::uint32_t root = may_leave ? context_.root_of(slot) : slot;
    const ServerId server = may_leave && context_.entity(root).leaving_for == 0 ? destination_of(root) : context_.self;
    // The systems get one whole frame with what they have just spawned.
    const bool starts = server != context_.self && can_receive(server) && !context_.journal.is_new(root);
    next = starts || server == context_.self ? candidates_.erase(next) : std::next(next);
    if (!starts) continue;
    const std::uint64_t id = context_.replica.record(root).id;
    const TimePoint deadline = context_.clock.now() + context_.server_options.handover_timeout;
    advance(id, leaving_.emplace(id, Departure{server, context_.tick(), deadline}).first->second);
  }
}

std::optional<ServerId> Departures::claimant_of(std::uint32_t root) const {
  std::optional<Claims::Rank> first;
  for (const std::uint32_t slot : context_.family_of(root)) {
    const std::optional<Claims::Rank> rank = parts_.claims.first_of(context_.replica.record(slot).id);
    if (rank && (!first || *rank < *first)) first = rank;
  }
  return first ? std::optional(first->server) : std::nullopt;
}

ServerId Departures::destination_of(std::uint32_t root) const {
  if (const std::optional<ServerId> claimant = claimant_of(root)) return *claimant != context_.self ? *claimant : 0;
  if (const std::optional<std::uint32_t> parent = context_.hierarchy.parent_of(root, Inherited::Any))
    return context_.is_between_owners(context_.replica.record(*parent).id) ? 0 : context_.replica.record(*parent).owner;
  const CellMap& map = context_.state.map;
  const std::optional<CellBox> region = map.region_of(context_.self);
  const Point position = context_.locator.of_slot(root);
  const std::optional<Cell> cell = context_.grid.cell_of(position);
  if (region && (!cell || region->contains(*cell))) {
    // A parent on another server may be about to be copied here.
    return context_.replica.find_in_slot(root, component_id<Parent>) ? 0 : context_.self;
  }
  const bool may_wait = context_.tick() % ticks_between_crossings != 0;
  const double margin = (context_.options.margin + (may_wait ? waiting_zone : 0)) * context_.options.size;
  if (region && region->overlaps(context_.grid.box_around(position, {margin, margin, margin}))) return 0;
  return map.owner_of(cell.value_or(Cell{}));
}

bool Departures::can_receive(ServerId server) const {
  return !context_.links.is_silent(server) && context_.links.find(server)->member.phase != Member::Phase::Starting;
}

auto Departures::advance(std::uint64_t root, Departure& departure) -> Step {
  const std::optional<std::uint32_t> root_slot = context_.replica.slot_of(root);
  if (!root_slot || context_.root_of(*root_slot) != *root_slot || !can_receive(departure.server) ||
      !parts_.store.can_commit() || claimant_of(*root_slot).value_or(departure.server) != departure.server)
    return Step::Cancelled;

  const std::vector<std::uint32_t> family = context_.family_of(*root_slot);
  std::set<std::uint64_t> before = std::exchange(departure.members, {});
  bool has_requests = false;
  bool is_new = false;
  for (const std::uint32_t slot : family) {
    ZoneEntity& entity = context_.entity(slot);
    if (context_.replica.record(slot).detached) continue;
    departure.members.insert(entity.id);
    before.erase(entity.id);
    if (std::exchange(entity.leaving_for, departure.server) != departure.server) {
      is_new = true;
      context_.journal.touch(slot);
    }
    has_requests = has_requests || std::ranges::any_of(context_.replica.record(slot).rows,
                                                       std::bind_front(&Router::has_routes_to, &context_.router));
  }
  std::ranges::for_each(before, std::bind_front(&Departures::keep, this));
  const TimePoint now = context_.clock.now();
  if (has_requests && now < departure.deadline) return Step::Waiting;

  bool is_ready = !is_new;
  for (const std::uint64_t id : departure.members) {
    context_.authorities.leave_for(context_.replica.entities().at(id), peer_of_server(departure.server), now);
    is_ready = is_ready && std::ranges::none_of(context_.replica.rows_of(id),
                                                std::bind_front(&AuthorityTable::handing_over, &context_.authorities));
  }
  return is_ready ? Step::Ready : Step::Waiting;
}

void Departures::keep(std::uint64_t entity) {
  const std::optional<std::uint32_t> slot = context_.journal.slot_of(entity);
  if (!slot || !context_.owns(*slot)) return;
  context_.authorities.stay(*slot);
  if (std::exchange(context_.entity(*slot).leaving_for, 0) == 0 || context_.replica.record(*slot).detached) return;
  // So that no request is accepted under the version for which an earlier one was bounced.
  context_.entity(*slot).version = next_version(*slot);
  context_.journal.touch(*slot);
  candidates_.insert(*slot);
  for (const RowRef row : context_.replica.record(*slot).rows) {
    if (is_other_server(context_.authorities.next_writer_of(row)))
      context_.authorities.assign(row, PeerId::Server, context_.clock.now());
  }
}

std::uint64_t Departures::next_version(std::uint32_t slot) const {
  return std::max(context_.tick(), context_.entity(slot).version) + 1;
}

void Departures::announce() {
  for (const Departure& departure : ready_) {
    for (const std::uint64_t id : departure.members) {
      const std::uint32_t slot = context_.replica.entities().at(id);
      for (const ServerId server : context_.entity(slot).audience)
        to_message(id, {departure.server, next_version(slot)}, *context_.links.find(server)->frame.add_handed());
    }
  }
}

void Departures::give_up() {
  std::map<ServerId, zone::Transfer> transfers;
  std::set<std::pair<ServerId, PeerId>> named;
  for (const Departure& departure : ready_) {
    for (const std::uint64_t id : departure.members) {
      zone::Arrival& arrival = *transfers[departure.server].add_arrivals();
      describe(context_.replica.entities().at(id), departure, arrival);
      for (const std::uint64_t tie : arrival.state().ties()) named.emplace(departure.server, PeerId{tie});
      for (const zone::RowState& row : arrival.state().rows()) named.emplace(departure.server, PeerId{row.writer()});
    }
  }
  for (const Departure& departure : std::exchange(ready_, {})) {
    for (const std::uint64_t id : departure.members) make_copy(context_.replica.entities().at(id), departure.server);
  }
  for (const auto& [server, client] : named) parts_.directory.describe(client, transfers.at(server));
  for (auto& [server, transfer] : transfers) {
    transfer.set_number(++last_numbers_[server]);
    parts_.log.add({server, context_.links.find(server)->member.epoch, std::move(transfer)});
  }
}

void Departures::describe(std::uint32_t slot, const Departure& departure, zone::Arrival& arrival) {
  const ZoneEntity& entity = context_.entity(slot);
  parts_.copier.describe(slot, *arrival.mutable_state());
  arrival.mutable_state()->set_version(next_version(slot));
  auto state = arrival.mutable_state()->mutable_rows()->begin();
  for (const RowRef row : context_.replica.record(slot).rows) {
    state->clear_is_new();
    state->set_is_chosen(context_.balancer.is_chosen(row));
    const ComponentChannel* channel = context_.replicator.channels().component(state->component());
    if (channel != nullptr && state->writer() == 0 &&
        !encode(channel->table(), context_.projection.value_of(row), *state->mutable_exact()))
      state->clear_exact();
    ++state;
  }
  for (const std::weak_ptr<CarriedState>& weak : context_.carried_states) {
    const std::shared_ptr<CarriedState> carried = weak.lock();
    std::string bytes = carried ? carried->take(context_.projection.entity_with(entity.id)) : "";
    if (!bytes.empty()) (*arrival.mutable_carried())[carried->name] = std::move(bytes);
  }
  arrival.mutable_audience()->Add(entity.audience.begin(), entity.audience.end());
  arrival.add_audience(context_.self);
  arrival.set_is_scenery(entity.is_scenery);
  arrival.set_is_stored(parts_.store.tracker().forget(slot));
  arrival.set_started_at_tick(departure.started_at_tick);
  arrival.set_last_tick(context_.tick());
}

void Departures::make_copy(std::uint32_t slot, ServerId server) {
  const std::uint64_t id = context_.replica.record(slot).id;
  if (const std::string key = context_.host.key_of(id); !key.empty()) parts_.store.note_departure(key);
  for (const RowRef row : context_.replica.record(slot).rows) {
    context_.router.forget_row(row);
    if (is_server(context_.replica.info(row).writer)) std::ignore = context_.projection.reset_to_replica(row);
  }
  parts_.sender.set_audience(slot, {});
  parts_.subscriptions.remove(slot);
  parts_.claims.remove_others(id, context_.self);
  context_.balancer.forget(slot);
  context_.authorities.stay(slot);
  context_.entity(slot) = {id, context_.handed[id] = next_version(slot)};
  parts_.receiver.expect_state(slot, server);
  context_.journal.touch(slot);
  ++context_.figures.departures;
}

void Departures::send_committed(TransferLog::Outgoing& outgoing) {
  for (const zone::Arrival& arrival : outgoing.transfer.arrivals())
    tombstones_.push_back({context_.clock.now() + tombstone_time, arrival.state().id(), arrival.state().version()});
  if (ServerLink* link = context_.links.find(outgoing.receiver))
    *link->outbox.add_work()->mutable_transfer() = std::move(outgoing.transfer);
}

}  // namespace mayfly::detail
