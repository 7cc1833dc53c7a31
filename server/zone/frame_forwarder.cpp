#include "frame_forwarder.h"

#include <algorithm>
#include <ranges>

namespace mayfly::detail {
namespace {

/// A part that could not be sent for this long is refused.
constexpr Duration longest_wait_to_send = std::chrono::seconds{5};
/// A client whose frame has had no outcome for this long loses its session, which bounds the memory.
constexpr Duration longest_wait_for_result = std::chrono::seconds{30};

std::set<ServerId> servers_among(const std::map<std::uint64_t, Location>& locations) {
  std::set<ServerId> servers;
  for (const auto& [entity, location] : locations) servers.insert(location.server);
  return servers;
}

}  // namespace

bool FrameForwarder::is_copy(std::uint64_t entity) const {
  const std::optional<std::uint32_t> slot = context_.replica.slot_of(entity);
  return slot && !context_.owns(*slot);
}

bool FrameForwarder::forward(RemotePeer& client, const wire::PeerFrame& frame) {
  if (!senders_.contains(client.id()) && !splitter_.names_any(frame, std::bind_front(&FrameForwarder::is_copy, this)))
    return false;
  Sender& sender = senders_[client.id()];
  std::set<std::uint64_t> waiting;
  for (const Part& part : sender.parts) waiting.insert(part.entities.begin(), part.entities.end());
  std::vector<FrameSplitter::Part> parts = splitter_.split(frame, [&](std::uint64_t entity) {
    return entity != FrameSplitter::this_server && (is_copy(entity) || waiting.contains(entity));
  });
  const wire::PeerFrame own = std::move(parts.back().frame);
  parts.pop_back();

  const TimePoint now = context_.clock.now();
  OpenFrame& open = sender.frames.emplace_back(OpenFrame{now, parts.size() + 1});
  for (FrameSplitter::Part& part : parts) {
    for (wire::Request& request : *part.frame.mutable_requests())
      request.set_deadline_ms(context_.timeline.to_ms(now) + request.timeout_ms());
    sender.parts.push_back({std::move(part), sender.first_number + sender.frames.size() - 1});
  }
  // The parts go first, so that the frame's requests follow its writes.
  pump(client, sender, /*may_apply=*/true);
  apply_here(client, open, own);
  --open.open_parts;
  acknowledge(client, sender);
  return true;
}

void FrameForwarder::pump(bool may_apply) {
  const TimePoint now = context_.clock.now();
  for (auto next = senders_.begin(); next != senders_.end();) {
    auto& [id, sender] = *next++;
    RemotePeer* client = directory_.own_client(id);
    if (client == nullptr) {
      std::erase_if(sent_, [&id = id](const auto& entry) { return entry.second.first == id; });
      senders_.erase(PeerId{id});
      continue;
    }
    if (now - sender.frames.front().received_at > longest_wait_for_result)
      client->stream().hang_up({DisconnectReason::Unavailable, "the server of this client's entities does not answer"});
    pump(*client, sender, may_apply);
    acknowledge(*client, sender);
  }
  if (may_apply) std::erase_if(relayed_, [now](const auto& entry) { return entry.second.deadline < now; });
}

std::map<std::uint64_t, Location> FrameForwarder::locate(const Part& part) const {
  std::map<std::uint64_t, Location> locations;
  for (const std::uint64_t entity : part.entities) {
    const std::optional<Location> location =
        entity == FrameSplitter::this_server ? Location{context_.self} : context_.location_of(entity);
    if (location) locations[entity] = *location;
  }
  return locations;
}

void FrameForwarder::pump(RemotePeer& client, Sender& sender, bool may_apply) {
  if (std::ranges::all_of(sender.parts, &Part::server)) return;
  const TimePoint now = context_.clock.now();
  EarlierParts earlier;
  for (auto part = sender.parts.begin(); part != sender.parts.end();) {
    if (part->server == 0 && now - sender.frame_of(*part).received_at > longest_wait_to_send) {
      part = refuse(sender, part);
      continue;
    }
    const bool is_due = part->server == 0 && !must_wait(*part, earlier);
    const std::set<ServerId> servers = is_due ? servers_among(locate(*part)) : std::set<ServerId>();
    const ServerId server = servers.empty() ? context_.self : *servers.begin();
    if (servers.size() > 1) {
      part = split_again(sender, part);
    } else if (is_due && server == context_.self && may_apply) {
      for (wire::Request& request : *part->frame.mutable_requests()) context_.restore_timeout(request);
      apply_here(client, sender.frame_of(*part), part->frame);
      part = finish(sender, part);
    } else {
      if (is_due && !context_.links.is_silent(server)) send(client, part, *context_.links.find(server));
      for (const std::uint64_t entity : part->entities) earlier[entity] = &*part;
      ++part;
    }
  }
}

// A part may follow one that is under way only if it is certain to be bounced whenever that one is.
bool FrameForwarder::must_wait(const Part& part, const EarlierParts& earlier) const {
  const std::map<std::uint64_t, Location> locations = locate(part);
  if (part.bounced_at && locations == part.locations && context_.clock.now() < *part.bounced_at + retry_after_bounce)
    return true;
  const auto is_here_too = [&locations](const auto& entry) {
    const auto found = locations.find(entry.first);
    return found != locations.end() && found->second == entry.second;
  };
  return std::ranges::any_of(part.entities, [&](std::uint64_t entity) {
    const auto before = earlier.find(entity);
    return context_.is_between_owners(entity) ||
           (before != earlier.end() &&
            (before->second->server == 0 || !std::ranges::all_of(before->second->locations, is_here_too)));
  });
}

auto FrameForwarder::split_again(Sender& sender, Position part) -> Position {
  std::map<std::uint64_t, Location> locations = locate(*part);
  splitter_.fail_spanning_groups(part->frame, [&](std::uint64_t entity) { return locations[entity].server; });
  std::list<Part> pieces;
  for (FrameSplitter::Part& piece : splitter_.split(part->frame, [](std::uint64_t /*entity*/) { return true; }))
    pieces.push_back({std::move(piece), part->number});
  sender.frame_of(*part).open_parts += pieces.size();
  sender.parts.splice(std::next(part), pieces);
  return finish(sender, part);
}

void FrameForwarder::send(RemotePeer& client, Position part, ServerLink& link) {
  part->server = link.member.id;
  part->locations = locate(*part);
  sent_[++last_part_] = {client.id(), part};
  zone::FramePart& message = *link.outbox.add_work()->mutable_part();
  message.set_id(last_part_);
  message.set_client(static_cast<std::uint64_t>(client.id()));
  *message.mutable_frame() = part->frame;
  for (wire::Response& answer : *message.mutable_frame()->mutable_answers()) {
    const auto relayed = relayed_.find(answer.id());
    answer.set_id(relayed != relayed_.end() && relayed->second.client == client.id() ? relayed->second.route : 0);
  }
  for (const auto& [entity, location] : part->locations) to_message(entity, location, *message.add_entities());
  const LinkStats stats = client.link_meter.stats();
  message.set_interval(client.write_interval().to_wire());
  message.set_round_trip_us(static_cast<std::uint32_t>(stats.round_trip / std::chrono::microseconds{1}));
  message.set_jitter_us(static_cast<std::uint32_t>(stats.jitter / std::chrono::microseconds{1}));
  message.set_loss(static_cast<float>(stats.loss));
}

void FrameForwarder::apply_here(RemotePeer& client, OpenFrame& open, const wire::PeerFrame& frame) {
  context_.frame_applier.apply(client, frame, context_.clock.now(),
                               [&open](const wire::Write& write, const std::string& reason) {
                                 open.refusals.push_back(refusal_of(write, reason));
                               });
}

auto FrameForwarder::refuse(Sender& sender, Position part) -> Position {
  for (const wire::Write& write : part->frame.writes())
    sender.frame_of(*part).refusals.push_back(refusal_of(write, "the entity's server did not answer"));
  return finish(sender, part);
}

auto FrameForwarder::finish(Sender& sender, Position part) -> Position {
  --sender.frame_of(*part).open_parts;
  return sender.parts.erase(part);
}

void FrameForwarder::acknowledge(RemotePeer& client, Sender& sender) {
  for (; !sender.frames.empty() && sender.frames.front().open_parts == 0; sender.frames.pop_front()) {
    ++sender.first_number;
    client.acknowledge_frame();
    for (const wire::Refusal& refusal : sender.frames.front().refusals) {
      const std::optional<RowRef> row = context_.replica.find(refusal.entity(), refusal.component());
      if (row && context_.replica.info(*row).writer == client.id())
        client.refuse(refusal.entity(), refusal.component(), refusal.reason());
    }
  }
  if (sender.frames.empty()) senders_.erase(client.id());
}

bool FrameForwarder::holds_back(PeerId client) const {
  const auto sender = senders_.find(client);
  return sender != senders_.end() && std::ranges::any_of(sender->second.parts, [this](const Part& part) {
           return part.server == 0 || part.locations != locate(part);
         });
}

void FrameForwarder::deliver(const zone::ClientRequest& relayed) {
  RemotePeer* client = directory_.own_client(PeerId{relayed.client()});
  wire::Request request = relayed.request();
  // Otherwise the owner is about to fail the request itself.
  if (client == nullptr || !context_.replica.find(request.entity(), request.component())) return;
  const TimePoint deadline = context_.timeline.from_ms(request.deadline_ms());
  const Identity caller = from_wire(request.caller());
  request.clear_caller();
  request.set_id(context_.router.take_route());
  relayed_[request.id()] = {client->id(), relayed.request().id(), request.entity(), deadline};
  client->deliver_request(request, caller, deadline);
}

void FrameForwarder::apply(const zone::PartResult& result) {
  const auto sent = sent_.extract(result.id());
  if (!sent) return;
  const auto [id, part] = sent.mapped();
  Sender& sender = senders_.at(id);
  std::ranges::copy(result.refusals(), std::back_inserter(sender.frame_of(*part).refusals));
  finish(sender, part);
  RemotePeer* client = directory_.own_client(id);
  if (client == nullptr) return;
  client->spend_bytes(result.spent_bytes());
  acknowledge(*client, sender);
}

void FrameForwarder::bounce(std::uint64_t part) {
  const auto sent = sent_.extract(part);
  if (!sent) return;
  sent.mapped().second->server = 0;
  sent.mapped().second->bounced_at = context_.clock.now();
}

void FrameForwarder::forget(ServerId server) {
  std::erase_if(sent_, [&](const auto& entry) {
    const auto [client, part] = entry.second;
    if (part->server != server) return false;
    refuse(senders_.at(client), part);
    return true;
  });
}

}  // namespace mayfly::detail
