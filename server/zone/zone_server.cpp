#include "zone_server.h"

#include <algorithm>

#include "parent_races.h"
#include "room/room.h"
#include "schema/row_codec.h"
#include "server/server_access.h"
#include "sessions/acceptor.h"

namespace mayfly::detail {

ZoneServer::ZoneServer(Server& server, const CellOptions& options, Start start)
    : acceptor_(ServerAccess::acceptor(server)),
      start_(std::move(start)),
      self_(start_.state.members.at(start_.id)),
      timeline_(server.scene().loop().frame_duration()),
      pacer_(timeline_, *start_.services.clock),
      links_(*start_.bus, start_.services.fleet, self_, timeline_, *start_.services.clock),
      context_(ServerAccess::processor(server), ServerAccess::room(server).options(), options, self_.id, links_,
               timeline_, *start_.services.clock, ServerAccess::logger(server)),
      log_(std::make_shared<TransferLog>(*start_.services.store, self_, start_.inbox)),
      receiver_(context_, copier_,
                {std::bind_front(&FrameForwarder::deliver, &frames_),
                 [this](ServerLink& link, const zone::Frame& frame) {
                   for (const zone::PartResult& result : frame.part_results()) frames_.apply(result);
                   for (const zone::Answer& answer : frame.answers()) requests_.apply(link.member.id, answer);
                 }}),
      membership_(start_.services.store, std::make_shared<SchemaModel>(context_.replica.model()), start_.inbox,
                  start_.services.clock,
                  {std::bind_front(&ZoneServer::report, this),
                   [this] { return RecoveryOrder{self_.id, self_.epoch, context_.grid, receiver_.tied_orphans(), 0}; },
                   std::bind_front(&ZoneServer::note_state, this)}),
      had_bus_at_(context_.clock.now()),
      had_cells_at_(context_.clock.now()) {
  const std::uint64_t id = self_.id;
  context_.authorities.start_epochs_after(id << 32U);
  context_.projection.registry().allow_sorting();
  context_.hierarchy.allow_remote_parents();
  context_.router.set_forwarder(requests_, id << server_id_shift);
  context_.world_commands.is_in_transit = [this](std::uint32_t slot) {
    return context_.handed.contains(context_.replica.record(slot).id);
  };
  context_.processor.recorder().note_server(self_.id);
  acceptor_.share_world(self_.id, [this](PeerId client) {
    return directory_.proxy_of(client) != nullptr && !links_.is_silent(server_of(client));
  });
  log_->set_hooks({[this] {
                     if (!std::exchange(has_recorded_scenery_, true)) record_scenery();
                     departures_.give_up();
                   },
                   std::bind_front(&Departures::send_committed, &departures_),
                   [this] {
                     has_lost_lease_ = true;
                     send_clients_away();
                   }});
  start_.store.extend(log_);
  note_state(std::exchange(start_.state, {}));
  context_.logger.info("this is server {} of the world", self_.id);
}

ZoneServer::~ZoneServer() {
  start_.services.store->registry().redirect_demands(nullptr);
  start_.inbox->close();
  log_->set_hooks({});
}

void ZoneServer::receive(TimePoint now) {
  is_in_tick_ = true;
  context_.tick_stamp = context_.journal.stamp();
  start_.inbox->run_posted();
  apply_state(now);
  read_packets();
  directory_.publish_new();
  claims_.expire(now);

  receiver_.begin_tick();
  for (auto& [server, link] : links_) {
    for (auto& [tick, work] : link.work) {
      if (work.has_transfer()) arrivals_.add(server, std::move(*work.mutable_transfer()));
      if (work.has_transfer()) work.Clear();
    }
  }
  arrivals_.apply_waiting();
  receiver_.post_events();
  for (auto& [server, link] : links_) run_work(link, now);
  wants_.find_orphans(finder_);
  gatherer_.pump();
  forward_waiting(/*may_apply=*/true);
}

void ZoneServer::run_work(ServerLink& link, TimePoint now) {
  for (; !link.work.empty() && link.work.front().tick < context_.tick(); link.work.pop_front()) {
    zone::Work& work = link.work.front().message;
    if (work.has_clients()) directory_.apply(link.member.id, work.clients(), now);
    if (work.has_control()) directory_.apply(work.control());
    if (work.has_call()) work_.run(link, *work.mutable_call());
    if (work.has_part()) work_.run(link, *work.mutable_part());
  }
}

void ZoneServer::forward_waiting(bool may_apply) {
  frames_.pump(may_apply);
  requests_.pump(may_apply);
}

void ZoneServer::begin_frame(TimePoint /*now*/) { directory_.bind_avatars(); }

void ZoneServer::send(TimePoint /*now*/) {
  clear_invalid_parents(context_);
  for (const std::uint32_t slot : context_.journal.deleted()) {
    if (context_.owns(slot) && context_.entity(slot).is_scenery) log_->note_destroyed_scenery(context_.entity(slot).id);
  }
  std::vector<std::uint32_t> changed = subscriptions_.follow_entities();
  const auto touched_before = std::ssize(context_.journal.touched());
  departures_.advance(changed);
  changed.insert(changed.end(), context_.journal.touched().begin() + touched_before, context_.journal.touched().end());
  std::erase_if(changed, [this](std::uint32_t slot) { return !context_.owns(slot); });
  sender_.describe_tick(std::move(changed));
  departures_.announce();
  sender_.finish_frames();
  // After the requests, so that those of a client that has left still find their caller.
  forward_waiting(/*may_apply=*/false);
  directory_.publish();
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) client->stream().announce_other_urls(other_urls_);
  links_.flush(context_.tick(), /*ends_tick=*/true);
}

void ZoneServer::await_neighbours(bool may_wait) {
  const Duration limit = timeline_.tick_duration() / 2;
  const TimePoint deadline = timeline_.time_of(context_.tick()) + limit;
  bool may_get_more = may_wait;
  while (true) {
    read_packets();
    receiver_.apply_frames(context_.tick());
    if (!may_get_more || context_.clock.now() >= deadline || !receiver_.awaits_frames(limit)) break;
    may_get_more = start_.services.wait_until(deadline);
  }
  directory_.bind_avatars();
  wants_.note_new_clients();
}

void ZoneServer::end_tick(TimePoint /*now*/) {
  wants_.update();
  finder_.end_tick();
  work_.bounce_early();
  forward_waiting(/*may_apply=*/false);
  has_ticked_ = true;
  is_in_tick_ = false;
  poll();
}

void ZoneServer::poll() {
  if (is_in_tick_) return;
  start_.inbox->run_posted();
  start_.store.poll(context_.clock.now());
  // Until the first tick there are no links, and the packets wait.
  if (context_.tick() != 0 && read_packets()) {
    work_.bounce_early();
    forward_waiting(/*may_apply=*/false);
  }
  links_.flush(context_.tick(), /*ends_tick=*/false);
  membership_.poll();
}

bool ZoneServer::read_packets() {
  const std::vector<std::string> packets = start_.inbox->take_packets();
  for (const std::string& packet : packets) links_.receive(packet, std::bind_front(&ZoneServer::handle, this));
  return !packets.empty();
}

void ZoneServer::handle(ServerLink& link, const zone::Batch& batch) {
  const ServerId server = link.member.id;
  for (const zone::Wants& wants : batch.wants()) subscriptions_.apply(server, wants);
  for (const std::uint64_t route : batch.accepted_calls()) requests_.note_accepted(route);
  for (const zone::Bounce& bounce : batch.bounces())
    bounce.route() != 0 ? requests_.bounce(bounce.route()) : frames_.bounce(bounce.part());
  for (const zone::Search& search : batch.searches()) finder_.answer(link, search);
  for (const zone::Search& found : batch.found()) finder_.apply(server, found);
  for (const zone::Pull& pull : batch.pulls())
    claims_.add(pull.entity(), {pull.since_tick(), server},
                context_.clock.now() + Claims::lifetime + timeline_.tick_duration());
  for (const zone::Location& copy : batch.doubts()) sender_.note_doubt(server, copy);
}

void ZoneServer::record_scenery() {
  Replica& replica = context_.replica;
  std::vector<SavedEntity> scenery;
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const EntityRecord& record = replica.record(slot);
    if (!context_.owns(slot) || record.detached || start_.store.tracker().is_stored(slot) ||
        context_.ties.is_tied(replica.record(context_.root_of(slot)).id) || context_.ties.is_tied(record.id))
      continue;
    context_.entity(slot).is_scenery = true;
    EntityTemplate& values = scenery.emplace_back(SavedEntity{record.id, {}}).values;
    for (const RowRef row : record.rows)
      values.components[replica.type(row).id] = encode_row(replica.type(row), replica.view(row));
  }
  log_->finish_set_up(std::move(scenery));
}

void ZoneServer::set_attributes(PeerId client, const std::vector<std::string>& attributes) {
  zone::Control control;
  to_wire({"", attributes}, *control.mutable_attributes());
  directory_.proxy_of(client)->send(std::move(control));
}

void ZoneServer::set_interest(PeerId client, const Interest& interest, std::uint64_t anchor) {
  zone::Control control;
  control.set_interest(mayfly::encode(interest).value());
  control.set_anchor(anchor);
  directory_.proxy_of(client)->send(std::move(control));
}

void ZoneServer::set_budget(PeerId client, std::size_t bytes_per_tick) {
  zone::Control control;
  control.set_budget(bytes_per_tick);
  directory_.proxy_of(client)->send(std::move(control));
}

ZoneFigures ZoneServer::figures() {
  ZoneFigures figures = context_.figures;
  figures.servers = links_.size() + 1;
  figures.cells = subscriptions_.cell_count();
  figures.copies = context_.world.query<ReadOnlyCopy>().count();
  figures.entities = context_.replica.entities().size() - figures.copies;
  figures.skipped_ticks = pacer_.skipped();
  figures.traffic = links_.traffic();
  return figures;
}

}  // namespace mayfly::detail
