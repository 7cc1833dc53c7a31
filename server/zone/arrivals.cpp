#include "arrivals.h"

#include <algorithm>

#include "mayfly/schema/codec.h"
#include "room/zone_values.h"

namespace mayfly::detail {
namespace {

/// How long a Transfer waits for its sender's last frame, which has the entities' last events.
constexpr Duration longest_wait_for_frame = std::chrono::milliseconds{500};

}  // namespace

void Arrivals::add(ServerId sender, zone::Transfer&& transfer) {
  const std::uint64_t number = transfer.number();
  if (number > applied_[sender]) waiting_.try_emplace({sender, number}, std::move(transfer));
}

void Arrivals::apply_waiting() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto [sender, number] = next->first;
    if (must_wait(sender, next->second)) {
      next = waiting_.lower_bound({sender + 1, 0});
      continue;
    }
    apply(sender, next->second);
    applied_[sender] = number;
    next = waiting_.erase(next);
  }
}

bool Arrivals::must_wait(ServerId sender, const zone::Transfer& transfer) const {
  const ServerLink* link = context_.links.find(sender);
  return std::ranges::any_of(transfer.arrivals(), [&](const zone::Arrival& arrival) {
    const std::uint64_t tick = arrival.last_tick();
    return copier_.must_wait(arrival.state()) || tick >= context_.tick() ||
           (link != nullptr && link->applied_tick < tick &&
            context_.clock.now() < context_.timeline.time_of(tick) + longest_wait_for_frame);
  });
}

void Arrivals::apply(ServerId sender, zone::Transfer& transfer) {
  log_.note_kept_detail(transfer);
  for (const zone::Client& client : transfer.clients()) directory_.add_if_unheard_of(client);
  std::map<ServerId, std::uint64_t> last_ticks;
  for (zone::Arrival& arrival : *transfer.mutable_arrivals()) {
    if (sender == context_.self) describe_recovered(arrival);
    const std::uint64_t id = arrival.state().id();
    if (!copier_.fits_schema(arrival.state()) ||
        context_.location_of(id).value_or(Location{}).server == context_.self) {
      context_.logger.error("server {} has handed over entity {}, which is malformed or is here already", sender, id);
      continue;
    }
    take(sender, arrival);
    for (const ServerId server : arrival.audience()) last_ticks[server] = arrival.last_tick();
  }
  for (const auto& [server, tick] : last_ticks) {
    ServerLink* link = context_.links.find(server);
    if (link == nullptr || server == sender || tick == 0) continue;
    zone::Dependency& after = *link->frame.add_after();
    after.set_server(sender);
    after.set_tick(tick);
  }
}

void Arrivals::describe_recovered(zone::Arrival& arrival) {
  zone::EntityState& state = *arrival.mutable_state();
  state.set_version(std::max(context_.tick(), context_.location_of(state.id()).value_or(Location{}).version) + 1);
  for (const WorldHost::NewRow& saved :
       context_.host.decode_saved(mayfly::decode<EntityTemplate>(arrival.saved()).value())) {
    zone::RowState& row = *state.add_rows();
    row.set_component(saved.type->id);
    to_values({saved.change.values.columns, saved.change.values.blobs}, *row.mutable_values());
    const std::optional<RowRef> copy = context_.replica.find(state.id(), saved.type->id);
    if (!copy || is_server(context_.replica.info(*copy).writer)) continue;
    row.set_writer(static_cast<std::uint64_t>(context_.replica.info(*copy).writer));
    row.set_epoch(context_.replica.info(*copy).epoch);
  }
  for (const PeerId client : context_.ties.peers_of(state.id())) state.add_ties(static_cast<std::uint64_t>(client));
  if (const std::optional<std::uint32_t> slot = context_.replica.slot_of(state.id()))
    state.set_is_orphan(context_.hierarchy.is_orphan(*slot));
  // Any of them may have a copy.
  for (const auto& [server, link] : context_.links) arrival.add_audience(server);
}

void Arrivals::take(ServerId sender, const zone::Arrival& arrival) {
  const zone::EntityState& state = arrival.state();
  const bool is_recovered = sender == context_.self;
  const std::uint32_t slot = copier_.write(state, sender);
  const Entity entity = context_.projection.entity_with(state.id());
  context_.replica.set_owner(slot, 0);
  context_.world.remove<ReadOnlyCopy>(entity);
  context_.handed.erase(state.id());
  context_.entity(slot).is_scenery = arrival.is_scenery();
  std::vector<ServerId> audience(arrival.audience().begin(), arrival.audience().end());
  std::ranges::sort(audience);
  sender_.set_audience(slot, std::move(audience));

  for (const zone::RowState& row : state.rows())
    take_row(context_.replica.find_in_slot(slot, row.component()).value(), row, is_recovered);
  if (is_recovered) load_unknown_fields(arrival);
  for (const std::uint64_t tie : state.ties()) {
    if (context_.peers.contains(PeerId{tie})) continue;
    context_.ties.remove(state.id(), PeerId{tie});
    context_.host.end_tie_soon(state.id());
  }
  if (arrival.is_stored()) {
    store_.adopt(slot);
    log_.note_arrival(state.id());
  }
  for (const std::weak_ptr<CarriedState>& weak : context_.carried_states) {
    const std::shared_ptr<CarriedState> carried = weak.lock();
    if (carried && arrival.carried().count(carried->name) != 0)
      carried->give(entity, arrival.carried().at(carried->name));
  }
  auto& arrivals = context_.figures.arrivals;
  ++(is_recovered
         ? context_.figures.recoveries
         : arrivals.at(std::min<std::uint64_t>(context_.tick() - arrival.started_at_tick(), arrivals.size() - 1)));
}

void Arrivals::take_row(RowRef row, const zone::RowState& state, bool is_recovered) {
  const ComponentChannel* channel = context_.replicator.channels().component(state.component());
  if (state.has_exact() && channel != nullptr) {
    const std::shared_ptr<void> value = channel->copy(nullptr);
    if (decode_keeping_unknown(channel->table(), state.exact(), value.get()))
      channel->assign(context_.projection.value_of(row), value.get());
  }
  const PeerId writer{state.writer()};
  const bool stays = !is_server(writer) && context_.peers.contains(writer);
  // After a recovery, a new grant resets the client to the stored value.
  stays && !is_recovered ? context_.authorities.mirror(row, writer, state.epoch(), /*is_loss_imminent=*/false)
                         : context_.authorities.transfer(row, writer);
  if (state.is_chosen() ? stays || is_server(writer) : stays && is_recovered) context_.balancer.restore_choice(row);
}

void Arrivals::load_unknown_fields(const zone::Arrival& arrival) {
  const EntityTemplate saved = mayfly::decode<EntityTemplate>(arrival.saved()).value();
  for (const auto& [component, bytes] : saved.components) {
    if (const std::optional<RowRef> row = context_.replica.find(arrival.state().id(), component))
      context_.projection.load_unknown_fields(*row, bytes);
  }
}

}  // namespace mayfly::detail
