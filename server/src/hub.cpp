#include "hub.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "core/printable.h"
#include "reactive/query_check.h"

namespace mayfly::detail {

namespace {

/// Leaves each request with only the time that it has left, which means the same in a re-run.
void apply_deadlines(wire::PeerFrame& frame, SessionClocks& clocks, TimePoint now) {
  const std::uint64_t now_ms = clocks.own_ms(now);
  for (wire::Request& request : *frame.mutable_requests()) {
    if (request.deadline_ms() == 0) continue;
    // The deadline was rounded down.
    const std::uint64_t left = request.deadline_ms() > now_ms ? request.deadline_ms() - now_ms + 1 : 0;
    request.set_timeout_ms(static_cast<std::uint32_t>(std::min<std::uint64_t>(left, request.timeout_ms())));
    request.clear_deadline_ms();
    if (left == 0) clocks.send_reading_soon();
  }
}

}  // namespace

Hub::Hub(Scene& scene, const Network& network, const Schema& schema, const ServerOptions& options,
         const std::string& session_id, spdlog::logger& logger)
    : world_(scene.world()),
      replicator_(WorldAccess::replicator(world_)),
      options_(options),
      logger_(logger),
      replica_(SchemaAccess::model(schema)->with_position_precision(options.position_precision)),
      journal_(replica_),
      own_member_(world_),
      roster_{{PeerId::Server, &own_member_}},
      saved_(journal_, replicator_.projection()),
      rulebook_(journal_, ties_),
      authorities_(journal_, roster_, options.handover_timeout,
                   {.is_announced =
                        [this](RowRef row) {
                          const SlotState* state = replicator_.projection().state_of(row);
                          return state != nullptr && state->announced;
                        },
                    .on_transfer = [this](RowRef row) { router_.holder_changed(row); },
                    .on_news = std::bind_front(&ServerRecorder::authority_changed, &recorder_)}),
      allotment_(journal_, roster_, rulebook_, authorities_, logger),
      router_(journal_, roster_, rulebook_, authorities_, options.limits, logger,
              std::bind_front(&WorldCommands::execute, &world_commands_),
              std::bind_front(&WorldCommands::note_end, &world_commands_)),
      events_(journal_, replicator_),
      validators_(replicator_, logger),
      frames_(replica_.model(), router_, options.limits),
      intake_(journal_, authorities_, router_, events_, validators_, options.limits, logger,
              std::bind_front(&WorldCommands::try_out, &world_commands_)),
      survey_(journal_, rulebook_, saved_.index(), ties_, options.interest_cell_size),
      host_(world_, {journal_, roster_, authorities_, allotment_, router_, events_, ties_, saved_, survey_.interests},
            logger),
      world_commands_(journal_, roster_, rulebook_, host_, allotment_, saved_, survey_.interests, options.limits),
      recorder_({options, session_id, scene, network, journal_, router_, survey_.interests, sessions_},
                SchemaAccess::model(schema), logger),
      dispatch_(survey_, roster_, events_, recorder_, options) {
  router_.set_witness(recorder_);
  replicator_.set_logger(logger);
}

void Hub::attach(std::unique_ptr<Archive> archive) {
  saved_.set_archive(std::move(archive));
  router_.expect_store();
  recorder_.note_store();
}

Result<> Hub::finish_store(TimePoint now) {
  if (host_.archive() == nullptr) return {};
  // A world that never ran may be half made.
  if (tick_ != 0) {
    host_.flush(now);
    host_.archive()->end_tick(now);
  }
  return host_.archive()->finish();
}

void Hub::set_monitor(Monitor* monitor) {
  monitor_ = monitor;
  router_.set_monitor(monitor);
  intake_.set_monitor(monitor);
  dispatch_.set_monitor(monitor);
}

Monitor::Tick Hub::census() const {
  Monitor::Tick tick{.entities = replica_.entities().size()};
  for (const auto& client : sessions_) {
    std::size_t& connected = client->is_worker() ? tick.workers : tick.players;
    ++(client->reconnecting ? tick.reconnecting : connected);
  }
  return tick;
}

void Hub::admit(Doorway::Guest guest, TimePoint now) {
  admit_waiting(now);
  if (!apply_login_policy(guest)) return;
  if (follows_logout(guest)) {
    waiting_.push_back(std::move(guest));
    waiting_since_ = tick_;
    return;
  }
  const Identity identity = guest.connection.value().identity;
  const Entity connection = world_.create_local(std::move(guest.connection.value()));
  Session& client = *sessions_.emplace_back(
      std::make_unique<Session>(guest.id, identity, connection, std::move(guest.stream), survey_));
  client.last_step = now;
  client.takes_datagrams =
      guest.takes_datagrams && std::ranges::any_of(replica_.model().components(), &ComponentType::is_latest);
  client.view().set_budget(options_.bytes_per_tick);
  changed_peers_.insert(client.id());
  roster_[client.id()] = &client;
  host_.client_joined(client);
  recorder_.joined(client);
  replicator_.post(connection, Connected{identity});
  logger_.info("{} joined from {}", printable(identity.name), client.stream().address());
}

bool Hub::follows_logout(const Doorway::Guest& guest) {
  const std::string& name = guest.connection.value().identity.name;
  return host_.is_logging_out(name) || std::ranges::any_of(sessions_, [&](const std::unique_ptr<Session>& client) {
           return client->stream().end() && client->identity()->name == name && host_.has_keyed_tie(client->id());
         });
}

void Hub::admit_waiting(TimePoint now) {
  if (waiting_.empty() || waiting_since_ == tick_) return;
  for (Doorway::Guest& guest : std::exchange(waiting_, {})) admit(std::move(guest), now);
}

void Hub::keep_alive(TimePoint now) {
  for (const Doorway::Guest& guest : waiting_) guest.stream->keep_alive(now);
  for (const auto& client : sessions_) client->stream().keep_alive(now);
  if (Archive* archive = host_.archive()) archive->poll(now);
}

void Hub::disconnect_all(const Disconnected& why) {
  for (const auto& client : sessions_) client->stream().close(why);
  for (const Doorway::Guest& guest : std::exchange(waiting_, {})) guest.stream->close(why);
}

Session* Hub::client_of(Entity connection) {
  const std::optional<PeerId> peer = host_.peer_of(connection);
  if (peer == PeerId::Server) misuse({"that is the server's own connection entity: use a client's"});
  return peer ? static_cast<Session*>(roster_.at(*peer)) : nullptr;
}

void Hub::set_attributes(Session& client, std::vector<std::string> attributes) {
  const Identity identity = with_own_attribute({client.identity()->name, std::move(attributes)});
  if (identity == *client.identity()) return;
  client.change_identity(identity);
  world_.write<Connection>(client.connection()).identity = identity;
  changed_peers_.insert(client.id());
}

void Hub::set_interest(Session& client, std::vector<InterestQuery> queries, std::uint64_t anchor) {
  if (const std::string mistake = find_mistake(queries); !mistake.empty()) misuse({mistake});
  client.recorded.has_new_interest = true;
  survey_.interests.set(client.id(), std::move(queries), anchor);
}

void Hub::begin_tick(capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  cause_ = cause;
  replicator_.projection().set_tick(++tick_);
  saved_.begin_tick(tick_);
  world_commands_.begin_tick();
  recorder_.begin_tick(tick_, cause, dt, now);
}

void Hub::receive(capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  if (cause == capture::ServerTick::FRAME) admit_waiting(now);
  begin_tick(cause, dt, now);
  // What was done between frames goes first, under the authority that it was done with.
  host_.flush(now);
  for (const auto& client : sessions_) {
    receive_frames(*client, now);
    follow_link(*client);
    watch_for_stall(*client, now);
  }
  intake_.project_writes(replicator_.projection());

  std::erase_if(sessions_, [&](const std::unique_ptr<Session>& client) {
    const std::optional<Disconnected>& end = client->stream().end();
    if (!end) return false;
    recorder_.left(*client, *end);
    dismiss(*client, *end, now);
    return true;
  });
  if (Archive* archive = host_.archive()) archive->begin_tick(cause == capture::ServerTick::CLOSING);
  router_.expire(now);
  authorities_.expire(now);
  review_authority(now);
  replicator_.calls().expire(now);
  saved_.index().update();
}

void Hub::send(TimePoint now) {
  replicator_.find_kept_writes([this](RowRef row) { return replica_.view(row); });
  host_.flush(now);
  if (cause_ == capture::ServerTick::FRAME) host_.remove_tied_entities();
  review_authority(now);
  saved_.index().update();
  if (Archive* archive = host_.archive()) archive->end_tick(now);
  dispatch_.send(sessions_, tick_, now);
  recorder_.end_tick();
  constexpr Duration probe_period = std::chrono::seconds{2};
  for (const auto& client : sessions_) {
    if (const auto time = monitor_ != nullptr ? client->stream().measure_round_trip(now, probe_period) : std::nullopt)
      monitor_->round_trip(*time);
    if (client->kick_message) client->stream().close(DisconnectReason::Kicked, *client->kick_message);
    if (client->draining && !authorities_.holds_any(client->id())) {
      client->stream().close(DisconnectReason::ClientLeft, "the client has drained");
    }
  }
}

bool Hub::apply_login_policy(const Doorway::Guest& guest) {
  if (options_.second_login == SecondLogin::Allow) return true;
  const auto first = std::ranges::find_if(sessions_, [&](const std::unique_ptr<Session>& client) {
    return client->identity()->name == guest.connection.value().identity.name && !client->stream().end();
  });
  if (first == sessions_.end()) return true;
  if (options_.second_login == SecondLogin::Refuse && !(*first)->reconnecting) {
    if (monitor_ != nullptr) monitor_->turned_away(DisconnectReason::Refused);
    guest.stream->close(DisconnectReason::Refused, "this identity is connected already");
    return false;
  }
  (*first)->stream().close(DisconnectReason::Replaced, "this identity has connected again");
  return true;
}

void Hub::receive_frames(Session& client, TimePoint now) {
  MessageStream& stream = client.stream();
  stream.throttle.set_lifted(client.is_worker());
  // Others are waiting to take its work over.
  if (client.is_worker() && stream.is_suspended()) stream.give_up();
  while (const std::optional<WireMessage> message = stream.receive()) {
    client.last_step = now;
    ServerRecorder::stepped(client);
    if (message->kind == MessageKind::Pulse) continue;

    wire::PeerFrame* frame = frames_.parse(client, *message);
    if (frame == nullptr) return;
    apply_deadlines(*frame, stream.clocks(), now);
    const bool is_edited = !frame->requests().empty() && recorder_.is_active();
    ServerRecorder::heard(client, is_edited ? frame->SerializeAsString() : message->body);
    intake_.apply(client, *frame, now);
    if (frame->drain() && !std::exchange(client.draining, true)) changed_peers_.insert(client.id());
  }
}

void Hub::follow_link(Session& client) {
  const MessageStream& stream = client.stream();
  if (stream.end() || std::exchange(client.reconnecting, stream.is_suspended()) == stream.is_suspended()) return;
  world_.write<Connection>(client.connection()).reconnecting = client.reconnecting;
  if (client.reconnecting) {
    logger_.info("{} has lost its link", printable(client.identity()->name));
  } else {
    logger_.info("{} is back, from {}", printable(client.identity()->name), stream.address());
  }
}

void Hub::watch_for_stall(Session& client, TimePoint now) {
  // Only workers send pulses, so the wait starts when a client becomes one.
  if (!client.is_worker()) client.last_step = now;
  const bool stalled = now - client.last_step >= options_.worker_timeout;
  if (std::exchange(client.stalled, stalled) == stalled) return;
  logger_.warn("{} {} stepping", printable(client.identity()->name), stalled ? "has stopped" : "is again");
  allotment_.review_peer(client.id(), now);
  if (stalled) authorities_.revoke_all(client.id());
}

void Hub::review_authority(TimePoint now) {
  for (const PeerId peer : std::exchange(changed_peers_, {})) allotment_.review_peer(peer, now);
  allotment_.review_touched(now);
  allotment_.continue_sharing(now);
}

void Hub::dismiss(const Session& client, const Disconnected& why, TimePoint now) {
  if (monitor_ != nullptr) monitor_->disconnected(why.reason);
  router_.forget_caller(client.id(), now);
  roster_.erase(client.id());
  host_.client_left(client);
  allotment_.review_peer(client.id(), now);
  authorities_.revoke_all(client.id());
  world_commands_.forget(client.id());
  survey_.interests.forget(client.id());
  replicator_.post(client.connection(), why);
  replicator_.projection().retire(client.connection());

  const bool is_orderly = why.reason == DisconnectReason::ClientLeft || why.reason == DisconnectReason::ServerShutDown;
  logger_.log(is_orderly ? spdlog::level::info : spdlog::level::warn, "{} is gone: {}",
              printable(client.identity()->name), ensure_printable(why.message));
}

}  // namespace mayfly::detail
