#include "tick_processor.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "replication/each_client.h"

namespace mayfly::detail {

namespace {

/// A room host has set the precision already, so that its rooms need no copies.
std::shared_ptr<const SchemaModel> model_with(const Schema& schema, double position_precision) {
  const std::shared_ptr<const SchemaModel>& model = SchemaAccess::model(schema);
  const ComponentType* position = model->find_component(component_id<Position>);
  const bool has_it = position != nullptr && position->columns.front().precision == position_precision;
  return has_it ? model : model->with_position_precision(position_precision);
}

}  // namespace

TickProcessor::TickProcessor(Scene& scene, const Clock& clock, const Schema& schema, const ServerOptions& options,
                             const std::string& session_id, spdlog::logger& logger)
    : world_(scene.world()),
      replicator_(WorldAccess::replicator(world_)),
      options_(options),
      logger_(logger),
      replica_(model_with(schema, options.position_precision)),
      journal_(replica_),
      local_peer_(world_),
      peer_table_{{PeerId::Server, &local_peer_}},
      saved_(journal_, replicator_.projection(), hierarchy_),
      access_control_(journal_, ties_, hierarchy_, fog_),
      authorities_(journal_, peer_table_, options.handover_timeout,
                   {.is_announced =
                        [this](RowRef row) {
                          const SlotState* state = replicator_.projection().state_of(row);
                          return state != nullptr && state->announced;
                        },
                    .on_transfer = [this](RowRef row) { router_.holder_changed(row); },
                    .on_notify = std::bind_front(&ServerRecorder::authority_changed, &recorder_)}),
      balancer_(journal_, peer_table_, access_control_, authorities_, logger),
      router_(journal_, peer_table_, access_control_, authorities_, options.limits, logger),
      events_(journal_, replicator_),
      validators_(replicator_, logger),
      frames_(replica_.model(), router_, options.limits),
      context_(journal_, access_control_, saved_.index(), ties_, options.interest_cell_size),
      host_(world_,
            {journal_, peer_table_, authorities_, balancer_, router_, events_, ties_, saved_, context_.interests,
             hierarchy_, fog_},
            logger),
      world_commands_(journal_, peer_table_, access_control_, router_, host_, balancer_, saved_, context_.interests,
                      context_.index, options.limits),
      frame_applier_(journal_, authorities_, router_, dispatcher_, events_, validators_, access_control_, hierarchy_,
                     options.limits, logger),
      recorder_({options, session_id, scene, clock, journal_, router_, context_.interests, clients_},
                SchemaAccess::model(schema), logger),
      tick_sender_(context_, peer_table_, events_, recorder_, options) {
  router_.set_observer(recorder_);
  replicator_.set_logger(logger);
  if (!options.room.name.empty()) replicator_.kept_writes().share_budget();
  replicator_.open(schema, own_requests_, nullptr, &host_);
  replicator_.projection().bind(replica_, /*is_source=*/true);
}

void TickProcessor::attach(std::unique_ptr<EntityStore> entity_store) {
  saved_.set_entity_store(std::move(entity_store));
  router_.expect_store();
  recorder_.note_store(*saved_.entity_store());
}

void TickProcessor::gather_last_changes(TimePoint now) {
  // Do not save a world that never ran, since its setup may be incomplete.
  if (host_.entity_store() == nullptr || tick_ == 0) return;
  flush(now);
  host_.entity_store()->end_tick(now);
}

Result<> TickProcessor::finish_store(TimePoint now) {
  gather_last_changes(now);
  return host_.entity_store() != nullptr ? host_.entity_store()->finish() : Result<>();
}

void TickProcessor::set_monitor(Monitor* monitor) {
  monitor_ = monitor;
  router_.set_monitor(monitor);
  frame_applier_.set_monitor(monitor);
  tick_sender_.set_monitor(monitor);
}

Monitor::Tick TickProcessor::count_peers() const {
  Monitor::Tick tick{.entities = replica_.entities().size()};
  for (const auto& client : clients_) {
    std::size_t& connected = client->is_worker() ? tick.workers : tick.players;
    ++(client->reconnecting ? tick.reconnecting : connected);
  }
  return tick;
}

void TickProcessor::keep_alive(TimePoint now) {
  for (const PendingConnection& pending : waiting_) pending.stream->keep_alive(now);
  each_client(clients_, [now](RemotePeer& client) { client.stream().keep_alive(now); });
  if (EntityStore* entity_store = host_.entity_store()) entity_store->poll(now);
  if (zone_) zone_->poll();
}

void TickProcessor::disconnect_all(const Disconnected& why) {
  for (const auto& client : clients_) client->stream().close(why);
  for (const PendingConnection& pending : std::exchange(waiting_, {})) pending.stream->close(why);
}

bool TickProcessor::is_idle() const {
  const EntityStore* entity_store = host_.entity_store();
  return tick_ != 0 && clients_.empty() && waiting_.empty() && !host_.has_departed_clients() &&
         (entity_store == nullptr || entity_store->is_idle());
}

RoomPeer* TickProcessor::peer_of(Entity connection) {
  const std::optional<PeerId> peer = host_.peer_of(connection);
  if (peer == PeerId::Server) misuse({"that is the server's own connection entity: use a client's"});
  return peer ? peer_table_.at(*peer) : nullptr;
}

RemotePeer* TickProcessor::client_of(Entity connection) {
  RoomPeer* peer = peer_of(connection);
  return peer != nullptr ? peer->as_own_client() : nullptr;
}

std::optional<LinkStats> TickProcessor::link_stats_of(Entity connection) {
  RoomPeer* peer = peer_of(connection);
  if (peer == nullptr) return std::nullopt;
  return peer->as_own_client() != nullptr ? peer->as_own_client()->link_meter.stats()
                                          : zone_->link_stats_of(peer->id());
}

bool TickProcessor::may_read(Entity connection, std::uint64_t entity, std::uint32_t component) {
  const RoomPeer* client = connection && connection != world_.connection() ? peer_of(connection) : nullptr;
  const std::optional<RowRef> row = replica_.find(entity, component);
  if (client == nullptr || !row) return false;
  // A rule that was written in this frame applies to this tick.
  host_.commit_written(entity, component_id<Access>);
  return access_control_.may_read(*client, *row);
}

void TickProcessor::set_attributes(RemotePeer& client, std::vector<std::string> attributes) {
  const Identity identity = with_own_attribute({client.identity()->name, std::move(attributes)});
  if (identity == *client.identity()) return;
  client.change_identity(identity);
  world_.write<Connection>(client.connection()).identity = identity;
  changed_peers_.insert(client.id());
}

void TickProcessor::set_interest(RemotePeer& client, std::vector<InterestQuery> queries, std::uint64_t anchor) {
  client.recorded.has_new_interest = true;
  context_.interests.set(client.id(), std::move(queries), anchor);
}

void TickProcessor::begin_tick(capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  cause_ = cause;
  replicator_.projection().set_tick(tick_ = zone_ ? zone_->next_tick() : tick_ + 1);
  saved_.begin_tick(tick_);
  world_commands_.begin_tick();
  recorder_.begin_tick(tick_, cause, dt, now);
  if (capture::StoreAnswers* answers = recorder_.store_answers())
    answers->set_committed_tick(host_.entity_store()->committed_tick());
}

void TickProcessor::receive(capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  if (cause == capture::ServerTick::FRAME) admit_waiting(now);
  begin_tick(cause, dt, now);
  // Apply changes made between frames first, before clients' frames can change the authority that they were made with.
  flush(now);
  if (cause == capture::ServerTick::FRAME) host_.logins().begin_tick();
  if (zone_) zone_->receive(now);
  for (const auto& client : clients_) {
    if (!host_.logins().is_held(client->id()) || client->stream().is_broken()) receive_frames(*client, now);
    follow_link(*client);
    watch_for_stall(*client, now);
  }
  frame_applier_.project_writes(replicator_.projection());

  std::erase_if(clients_, [&](const std::unique_ptr<RemotePeer>& client) {
    const std::optional<Disconnected>& end = client->stream().end();
    if (!end) return false;
    recorder_.left(*client, *end);
    remove_client(*client, *end, now);
    return true;
  });
  if (EntityStore* entity_store = host_.entity_store()) entity_store->begin_tick(cause == capture::ServerTick::CLOSING);
  host_.update_children();
  router_.expire(now);
  authorities_.expire(now);
  review_authority(now);
  replicator_.outgoing_requests().expire(now);
  saved_.index().update();
  if (zone_) zone_->begin_frame(now);
}

void TickProcessor::send(TimePoint now) {
  replicator_.find_kept_writes([this](RowRef row) { return replica_.view(row); });
  flush(now);
  if (cause_ == capture::ServerTick::FRAME) host_.remove_tied_entities();
  // What the flush's world commands have done.
  if (journal_.stamp() != flushed_at_) host_.update_children();
  if (zone_) {
    // The hooks must see the neighbours' part of the tick.
    settle(now);
    zone_->await_neighbours(/*may_wait=*/cause_ == capture::ServerTick::FRAME);
    hierarchy_.update();
    run_sending_hooks();
    hierarchy_.update();
    saved_.index().update();
  } else {
    run_sending_hooks();
    settle(now);
  }
  world_commands_.follow_ended_loads();
  tick_sender_.send(clients_, tick_, now);
  if (zone_) zone_->end_tick(now);
  hierarchy_.end_tick();
  fog_.end_tick();
  journal_.end_tick();
  recorder_.end_tick();
  for (const auto& client : clients_) {
    probe_link(*client, now);
    if (client->eviction) client->stream().close(*client->eviction);
    if (client->draining && !authorities_.holds_any(client->id())) {
      client->stream().close(DisconnectReason::ClientLeft, "the client has drained");
    }
  }
}

void TickProcessor::settle(TimePoint now) {
  hierarchy_.update();
  review_authority(now);
  update_intervals();
  hierarchy_.update();
  saved_.index().update();
  if (zone_) zone_->send(now);
  if (EntityStore* entity_store = host_.entity_store()) entity_store->end_tick(now);
}

void TickProcessor::set_link_stats(PeerId client, const LinkStats& stats) {
  if (client != PeerId::Server && peer_table_.contains(client))
    peer_table_.at(client)->as_own_client()->link_meter.set(stats);
}

void TickProcessor::update_intervals() {
  has_uneven_writers_ = has_uneven_writers_ || !retimed_peers_.empty();
  if (!has_uneven_writers_) return;
  const auto update = [this](RowRef row) {
    const auto writer = peer_table_.find(replica_.info(row).writer);
    if (!context_.step_lengths.can_move(row.table) || !journal_.is_there(row) ||
        replica_.record(replica_.info(row).slot).owner != 0)
      return;
    journal_.set_interval(row, writer != peer_table_.end() ? writer->second->write_interval() : RowInterval{});
  };
  // A change of writer touches the entity. Touching it again does not lengthen the list.
  for (const std::uint32_t slot : journal_.touched()) std::ranges::for_each(replica_.record(slot).rows, update);
  for (const PeerId peer : std::exchange(retimed_peers_, {})) std::ranges::for_each(authorities_.rows_of(peer), update);
}

void TickProcessor::run_sending_hooks() {
  // Systems have been removed by the last tick, which must not reveal what they were hiding.
  if (cause_ == capture::ServerTick::TEARDOWN) return;
  for (const auto& weak : sending_hooks_) {
    if (const auto hook = weak.lock()) (*hook)();
  }
  fog_.update([this](std::uint32_t slot, PeerId peer) {
    if (peer_table_.contains(peer)) peer_table_.at(peer)->as_own_client()->view().reconsider(slot);
  });
}

Registration TickProcessor::before_sending(std::function<void()> hook) {
  std::erase_if(sending_hooks_, [](const auto& weak) { return weak.expired(); });
  auto shared = std::make_shared<std::function<void()>>(std::move(hook));
  sending_hooks_.push_back(shared);
  return shared;
}

Registration TickProcessor::carry(CarriedState state) {
  std::erase_if(carried_states_, [](const auto& weak) { return weak.expired(); });
  auto shared = std::make_shared<CarriedState>(std::move(state));
  carried_states_.push_back(shared);
  return shared;
}

void TickProcessor::flush(TimePoint now) {
  host_.flush(now);
  flushed_at_ = journal_.stamp();
  wire::PeerFrame& frame = replicator_.outbox().frame;
  replicator_.outgoing_requests().start_clocks(now);
  for (const wire::Request& request : frame.requests()) dispatcher_.submit(local_peer_, request, now);
  frame.Clear();
}

void TickProcessor::review_authority(TimePoint now) {
  for (const PeerId peer : std::exchange(changed_peers_, {})) balancer_.review_peer(peer, now);
  balancer_.review_touched(now);
  balancer_.continue_rebalancing(now);
}

}  // namespace mayfly::detail
