#include "work_runner.h"

#include <algorithm>

#include "frames/frame_check.h"

namespace mayfly::detail {

bool WorkRunner::bounce_if_gone(ServerLink& link, const zone::Call& call) {
  if (!call.has_target() || (context_.owns(call.target()) && !context_.is_leaving(call.target().entity())))
    return false;
  link.outbox.add_bounces()->set_route(call.request().id());
  return true;
}

bool WorkRunner::bounce_if_gone(ServerLink& link, const zone::FramePart& part) {
  if (std::ranges::all_of(part.entities(), [this](const zone::Location& entity) { return context_.owns(entity); }))
    return false;
  link.outbox.add_bounces()->set_part(part.id());
  return true;
}

void WorkRunner::bounce_early() {
  for (auto& entry : context_.links) {
    ServerLink& link = entry.second;
    std::erase_if(link.work, [&](const ServerLink::Stamped<zone::Work>& stamped) {
      const zone::Work& work = stamped.message;
      return (work.has_call() && bounce_if_gone(link, work.call())) ||
             (work.has_part() && bounce_if_gone(link, work.part()));
    });
  }
}

void WorkRunner::run(ServerLink& link, zone::Call& call) {
  if (bounce_if_gone(link, call)) return;
  const std::uint64_t route = call.request().id();
  const PeerId id{call.caller()};
  const auto caller = context_.peers.find(id == peer_of_server(context_.self) ? PeerId::Server : id);
  // A third server's news of its client may be late.
  if (caller == context_.peers.end()) return link.outbox.add_bounces()->set_route(route);
  link.outbox.add_accepted_calls(route);
  context_.restore_timeout(*call.mutable_request());
  const auto reply_to = [&links = context_.links, server = link.member.id, route](
                            CommandStatus status, std::string_view payload, Authors authors) {
    if (ServerLink* back = links.find(server)) add_answer(*back, route, status, payload, authors);
  };
  context_.dispatcher.submit(*caller->second, call.request(), context_.clock.now(), reply_to);
}

void WorkRunner::run(ServerLink& link, zone::FramePart& part) {
  if (bounce_if_gone(link, part)) return;
  zone::PartResult& result = *link.frame.add_part_results();
  result.set_id(part.id());
  ProxyPeer* client = directory_.proxy_of(PeerId{part.client()});
  if (client == nullptr) return;
  // Only this server knows which commands the answers are to.
  if (const std::string_view fault = find_fault(part.frame(), client->id(), context_.replica.model(), context_.router);
      !fault.empty())
    return client->kick({DisconnectReason::ProtocolError, "the client sent " + std::string(fault)});

  if (std::exchange(client->interval, RowInterval::from_wire(part.interval())).to_wire() != part.interval())
    context_.processor.note_retimed(client->id());
  client->link_stats = {std::chrono::microseconds{part.round_trip_us()}, std::chrono::microseconds{part.jitter_us()},
                        part.loss()};
  for (wire::Request& request : *part.mutable_frame()->mutable_requests()) context_.restore_timeout(request);
  context_.frame_applier.apply(*client, part.frame(), context_.clock.now(),
                               [&result](const wire::Write& write, const std::string& reason) {
                                 *result.add_refusals() = refusal_of(write, reason);
                               });
  result.set_spent_bytes(std::exchange(client->spent_bytes, 0));
}

}  // namespace mayfly::detail
