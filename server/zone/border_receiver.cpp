#include "border_receiver.h"

#include <algorithm>

#include "mayfly/players.h"

namespace mayfly::detail {
namespace {

/// How long a frame waits for that of an entity's former owner, whose link may be down.
constexpr Duration longest_wait_for_former_owner = std::chrono::milliseconds{500};
/// The time that a new owner has to send its entities, once the world has settled.
constexpr Duration orphan_grace = std::chrono::milliseconds{500};
constexpr Duration doubt_period = std::chrono::seconds{1};

}  // namespace

void BorderReceiver::apply_frames(std::uint64_t last_tick) {
  for (bool has_applied = true; std::exchange(has_applied, false);) {
    for (auto& [server, link] : context_.links) {
      for (; !link.frames.empty() && link.frames.front().tick <= last_tick && !must_wait(link.frames.front());
           link.frames.pop_front()) {
        apply(link, link.frames.front());
        has_applied = true;
      }
    }
  }
}

bool BorderReceiver::awaits_frames(Duration limit) const {
  return std::ranges::any_of(context_.links, [&](const auto& entry) {
    const ServerLink& link = entry.second;
    return link.expected_tick == context_.tick() && link.applied_tick < link.expected_tick && link.lateness < limit;
  });
}

bool BorderReceiver::must_wait(const ServerLink::Stamped<zone::Frame>& frame) const {
  const auto is_missing = [this](const zone::Dependency& earlier) {
    const ServerLink* link = context_.links.find(earlier.server());
    return link != nullptr && link->applied_tick < earlier.tick();
  };
  const bool is_patient = context_.clock.now() < context_.timeline.time_of(frame.tick) + longest_wait_for_former_owner;
  return (is_patient && std::ranges::any_of(frame.message.after(), is_missing)) ||
         std::ranges::any_of(frame.message.entities(), [this](const auto& state) { return copier_.must_wait(state); });
}

void BorderReceiver::apply(ServerLink& link, const ServerLink::Stamped<zone::Frame>& stamped) {
  const auto& [tick, frame] = stamped;
  const ServerId sender = link.member.id;
  link.applied_tick = tick;
  if (frame.continues()) link.expected_tick = tick + 1;
  link.met_wants = std::max(link.met_wants, frame.wants_version());
  if (frame.resets()) {
    each_copy([&](std::uint32_t slot, ServerId owner) {
      if (owner == sender) remove(slot, RemovalReason::OutOfView);
    });
  }
  for (const zone::EntityState& state : frame.entities()) apply(sender, state);
  for (const zone::RowChanges& changes : frame.changes()) copier_.write(changes, sender);
  for (const zone::Event& event : frame.events()) {
    if (!context_.journal.slot_of(event.emission().event().entity())) continue;
    context_.events.add(PeerId{event.sender()}, event.emission(), /*is_relayed=*/true);
    unposted_events_.push_back(event);
  }
  for (const zone::ClientRequest& request : frame.client_requests()) hooks_.on_client_request(request);
  for (const zone::Removal& removal : frame.removals()) apply(sender, removal);
  for (const zone::Location& handed : frame.handed()) apply_handover(sender, handed, tick);
  hooks_.on_answers(link, frame);
}

void BorderReceiver::apply(ServerId sender, const zone::EntityState& state) {
  const std::optional<Location> known = context_.location_of(state.id());
  if (!copier_.fits_schema(state) || (known && known->server == context_.self)) return;
  if (known && known->version > state.version()) {
    doubts_[state.id()] = {context_.clock.now(), sender};
    return;
  }
  doubts_.erase(state.id());
  copier_.write(state, sender);
}

void BorderReceiver::apply(ServerId sender, const zone::Removal& removal) {
  const std::optional<Location> known = context_.location_of(removal.entity());
  if (!known || known->server == context_.self || (known->server != sender && known->version >= removal.version()))
    return;
  const std::uint32_t slot = context_.replica.entities().at(removal.entity());
  // No version answers a doubt: the sender does not have the entity.
  removal.version() == 0 ? remove_lost(slot) : remove(slot, static_cast<RemovalReason>(removal.reason()));
}

void BorderReceiver::apply_handover(ServerId sender, const zone::Location& handed, std::uint64_t tick) {
  const std::optional<Location> known = context_.location_of(handed.entity());
  if (!known || known->server != sender) return;
  const std::uint32_t slot = context_.replica.entities().at(handed.entity());
  if (handed.server() == context_.self) {
    context_.entity(slot).is_arriving = true;
    doubts_[handed.entity()] = {context_.clock.now() + doubt_period};
    return;
  }
  context_.entity(slot).version = handed.version();
  expect_state(slot, handed.server());
  if (ServerLink* next = context_.links.find(handed.server()))
    next->expected_tick = std::max(next->expected_tick, tick + 1);
}

void BorderReceiver::expect_state(std::uint32_t slot, ServerId owner) {
  copier_.set_owner(slot, owner);
  context_.entity(slot).is_handed = true;
  doubts_[context_.replica.record(slot).id] = {context_.clock.now() + doubt_period};
  has_orphans_ = has_orphans_ || context_.is_dead(owner);
}

void BorderReceiver::remove(std::uint32_t slot, RemovalReason reason) {
  const std::uint64_t id = context_.replica.record(slot).id;
  for (const std::uint32_t child : context_.hierarchy.children_of(id)) {
    if (reason != RemovalReason::OutOfView && context_.owns(child))
      removed_parents_.push_back({context_.replica.record(child).id, id, reason});
  }
  context_.host.remove_copy(id, reason);
}

void BorderReceiver::remove_lost(std::uint32_t slot) {
  const std::uint64_t id = context_.replica.record(slot).id;
  // PlayerSystem then gives the client a character again.
  for (const PeerId peer : context_.ties.peers_of(id)) {
    if (server_of(peer) != context_.self || !context_.peers.contains(peer)) continue;
    const Entity connection = context_.peers.at(peer)->connection();
    const auto* avatar = context_.world.find<Avatar>(connection);
    if (avatar != nullptr && context_.world.id_of(avatar->player).value == id)
      context_.world.remove<Avatar>(connection);
  }
  remove(slot, RemovalReason::Deleted);
}

void BorderReceiver::begin_tick() {
  apply_frames(context_.tick() - 1);
  remove_orphans();
  for (const auto& [child, parent, reason] : std::exchange(removed_parents_, {}))
    context_.host.follow_removed_parent(child, parent, reason);
  send_doubts();
}

void BorderReceiver::post_events() {
  for (const zone::Event& event : std::exchange(unposted_events_, {})) {
    const wire::Emission& emission = event.emission();
    const bool is_servers = PeerId{event.sender()} == PeerId::Server;
    // The former owner's systems have handled the events of an entity that has arrived, apart from their own echoes.
    const bool has_arrived =
        context_.location_of(emission.event().entity()).value_or(Location{}).server == context_.self;
    if (has_arrived ? is_servers && emission.echo() : !is_servers || emission.audience().empty())
      std::ignore = context_.replicator.receive_event(emission.event());
  }
}

void BorderReceiver::each_copy(const std::function<void(std::uint32_t slot, ServerId owner)>& visit) const {
  for (std::uint32_t slot = 0; slot < context_.replica.slot_count(); ++slot) {
    const EntityRecord& record = context_.replica.record(slot);
    if (record.owner != 0 && !record.detached) visit(slot, record.owner);
  }
}

std::vector<std::uint64_t> BorderReceiver::tied_orphans() const {
  std::vector<std::uint64_t> orphans;
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) {
    // The store knows best whose an entity is, as when it was being handed over.
    for (const std::uint64_t id : context_.ties.entities_of(client->id())) {
      if (context_.location_of(id).value_or(Location{}).server != context_.self) orphans.push_back(id);
    }
  }
  return orphans;
}

void BorderReceiver::remove_orphans() {
  const TimePoint now = context_.clock.now();
  if (!context_.state.is_settled) unsettled_at_ = now;
  if (!has_orphans_ || now < unsettled_at_ + orphan_grace) return;
  has_orphans_ = false;
  each_copy([this](std::uint32_t slot, ServerId owner) {
    if (context_.is_dead(owner)) remove_lost(slot);
  });
}

void BorderReceiver::send_doubts() {
  const TimePoint now = context_.clock.now();
  for (auto next = doubts_.begin(); next != doubts_.end();) {
    auto& [id, doubt] = *next;
    const std::optional<Location> copy = context_.location_of(id);
    const bool is_copy = copy && copy->server != context_.self;
    // While the world is recovering, a stored entity may yet come back under its id.
    const bool is_due = now >= doubt.due && now >= unsettled_at_ + orphan_grace;
    ServerLink* link = context_.links.find(doubt.server != 0 ? doubt.server : copy.value_or(Location{}).server);
    if (is_due && link != nullptr) to_message(id, copy.value_or(Location{}), *link->outbox.add_doubts());
    if (is_due) doubt.due = now + doubt_period;
    const bool is_over = doubt.server != 0 ? is_due : !is_copy;
    next = is_over ? doubts_.erase(next) : std::next(next);
  }
}

}  // namespace mayfly::detail
