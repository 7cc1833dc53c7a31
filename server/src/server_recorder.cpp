#include "server_recorder.h"

#include <algorithm>
#include <utility>

#include "capture/recorded_server.h"
#include "reactive/identity.h"

namespace mayfly::detail {
namespace {

std::uint64_t number_of(PeerId peer) { return static_cast<std::uint64_t>(peer); }

}  // namespace

ServerRecorder::ServerRecorder(Sources sources, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger)
    : Recorder(sources.options.capture, std::move(model), logger),
      sources_(sources),
      table_bytes_(sources.journal.replica().tables().size()) {}

void ServerRecorder::joined(Session& client) {
  client.recorded.identity = client.identity();
  if (is_active()) describe(client, *tick_.add_joined());
}

void ServerRecorder::begin_tick(std::uint64_t tick, capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  tick_number_ = tick;
  is_in_tick_ = true;
  if (!is_active()) return;
  tick_.set_number(tick);
  tick_.set_cause(cause);
  tick_.set_dt_seconds(dt.count());
  tick_.set_received_at(time_of(now));
  for (const auto& client : sources_.sessions) {
    capture::ClientTick& news = *(client->recorded.news = tick_.add_clients());
    news.set_client(number_of(client->id()));
    news.set_unsent_bytes(client->stream().unsent_bytes());
  }
}

void ServerRecorder::stepped(Session& client) {
  if (client.recorded.news != nullptr) client.recorded.news->set_stepped(true);
}

void ServerRecorder::heard(Session& client, std::string_view frame) {
  if (client.recorded.news != nullptr) client.recorded.news->add_frames()->assign(frame);
}

void ServerRecorder::left(Session& client, const Disconnected& why) {
  if (client.recorded.news == nullptr) return;
  add_traffic(client);
  capture::Left& left = *tick_.add_left();
  left.set_client(number_of(client.id()));
  left.set_reason(static_cast<std::uint32_t>(why.reason));
  left.set_message(why.message);
}

void ServerRecorder::authority_changed(PeerId peer, RowRef row, Authority authority) {
  if (is_active()) authority_news_.push_back({peer, row, authority});
}

void ServerRecorder::sent(Session& client, const TickEncoder::ViewChanges* view,
                          std::span<const TickEncoder::TableSize> sizes, const EventLog& events,
                          const EventLog::Selection& picked) {
  if (client.recorded.news == nullptr || !is_active()) return;
  capture::ClientTick& news = *client.recorded.news;
  add_traffic(client);
  if (std::exchange(client.recorded.identity, client.identity()) != client.identity()) {
    to_wire(*client.identity(), *news.add_identity());
  }
  news.set_sees_all(view == nullptr);
  news.set_is_owed(client.view().is_owed());
  news.set_synchronized(client.view().is_synchronized());
  if (view != nullptr) describe(*view, news);
  news.set_all_events(picked.is_all);
  if (!picked.is_all) news.mutable_events()->Add(picked.indexes.begin(), picked.indexes.end());

  const std::scoped_lock lock(counting_);
  for (const auto [table, bytes] : sizes) count(table, bytes);
  clients_with_all_events_ += picked.is_all ? 1 : 0;
  for (const std::uint32_t index : news.events()) count(events.entries()[index], 1);
}

void ServerRecorder::sent_all(std::initializer_list<std::string_view> world, const EventLog& events, TimePoint now) {
  tick_.set_sent_at(time_of(now));
  for (const std::string_view part : world) tick_.mutable_world()->append(part);
  tick_.mutable_world()->append(events.encoded());
  for (const EventLog::Entry& event : events.entries()) {
    tick_.add_event_senders(number_of(event.sender));
    count(event, clients_with_all_events_);
  }

  Replica& replica = sources_.journal.replica();
  for (const auto& [peer, row, authority] : authority_news_) {
    // A reader would take it to be about the component that has replaced this one.
    if (sources_.journal.removed(row)) continue;
    capture::AuthorityChange& change = *tick_.add_authority_changes();
    change.set_client(number_of(peer));
    change.set_entity(replica.info(row).entity);
    change.set_component(replica.type(row).id);
    change.set_state(static_cast<std::uint32_t>(authority));
  }
  std::ranges::sort(counted_tables_);
  for (const std::uint32_t table : counted_tables_) {
    tick_.add_component_bytes(replica.table(table).type().id);
    tick_.add_component_bytes(table_bytes_[table]);
  }
}

void ServerRecorder::end_tick() {
  if (tap_) tap_(tick_);
  add(capture::Record::kServerTick, tick_);
  if (tick_.number() != 0) forget_tick();
  is_in_tick_ = false;
  end_frame();
}

void ServerRecorder::forget_tick() {
  tick_.Clear();
  authority_news_.clear();
  for (const std::uint32_t table : counted_tables_) table_bytes_[table] = 0;
  counted_tables_.clear();
  clients_with_all_events_ = 0;
  for (const auto& client : sources_.sessions) client->recorded.news = nullptr;
}

void ServerRecorder::describe(capture::Header& header) const {
  header.set_frames_per_second(sources_.options.loop.frames_per_second);
  header.set_position_precision(sources_.options.position_precision);
  header.set_session_id(sources_.session_id);
  header.set_seed(sources_.options.seed.value());
}

void ServerRecorder::describe(capture::Keyframe& keyframe) {
  // What was spawned before the first tick is that tick's news.
  if (tick_number_ == 0) return;
  Replica& replica = sources_.journal.replica();
  keyframe.set_world(encode_world(replica));
  add_writers(replica, keyframe);
  sources_.router.each_pending(
      [&](PeerId caller, const wire::Request& request) { describe(caller, request, *keyframe.add_calls()); });
  for (const auto& client : sources_.sessions) {
    describe(*client, *keyframe.add_connections());
    client->recorded = {nullptr, client->identity(), client->stream().traffic()};
    capture::ClientTick& view = *keyframe.add_views();
    view.set_client(number_of(client->id()));
    view.set_is_owed(client->view().is_owed());
    view.set_synchronized(client->view().is_synchronized());
    const std::optional<TickEncoder::ViewChanges> contents = client->view().contents();
    view.set_sees_all(!contents);
    if (contents) describe(*contents, view);
  }
}

void ServerRecorder::called(PeerId caller, const wire::Request& request) {
  if (is_active()) describe(caller, request, *tick_.add_calls());
}

void ServerRecorder::answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) {
  if (!is_active()) return;
  capture::Answer& answer = *tick_.add_answers();
  answer.set_client(number_of(caller));
  answer.set_id(id);
  answer.set_status(static_cast<std::uint32_t>(status));
  answer.mutable_payload()->assign(payload);
}

void ServerRecorder::describe(const Session& client, capture::Joined& joined) const {
  joined.set_client(number_of(client.id()));
  to_wire(*client.identity(), *joined.mutable_identity());
  joined.set_address(client.stream().address());
  const auto* connection = sources_.scene.world().find<Connection>(client.connection());
  if (connection != nullptr && options().keep_join_payloads) joined.set_join_payload(connection->join_payload);
}

void ServerRecorder::describe(const TickEncoder::ViewChanges& view, capture::ClientTick& news) const {
  Replica& replica = sources_.journal.replica();
  news.mutable_entered()->Add(view.entered.begin(), view.entered.end());
  news.mutable_departed()->Add(view.departed.begin(), view.departed.end());
  news.mutable_deleted()->Add(view.deleted.begin(), view.deleted.end());
  for (const RowRef row : view.hidden) add_pair(*news.mutable_hidden(), replica.info(row).entity, replica.type(row).id);
  for (const RowRef row : view.shown) add_pair(*news.mutable_shown(), replica.info(row).entity, replica.type(row).id);
}

void ServerRecorder::describe(PeerId caller, const wire::Request& request, capture::Call& call) {
  call.set_client(number_of(caller));
  call.set_id(request.id());
  call.set_entity(request.entity());
  call.set_component(request.component());
  call.set_command(request.command());
  call.set_payload(request.payload());
}

void ServerRecorder::add_traffic(Session& client) {
  const Traffic before = std::exchange(client.recorded.traffic, client.stream().traffic());
  client.recorded.news->set_bytes_sent(client.recorded.traffic.bytes_sent - before.bytes_sent);
  client.recorded.news->set_bytes_received(client.recorded.traffic.bytes_received - before.bytes_received);
}

void ServerRecorder::count(std::uint32_t table, std::size_t bytes) {
  if (bytes != 0 && table_bytes_[table] == 0) counted_tables_.push_back(table);
  table_bytes_[table] += bytes;
}

void ServerRecorder::count(const EventLog::Entry& event, std::size_t clients) {
  count(sources_.journal.replica().model().find_component(event.component)->index, (event.end - event.begin) * clients);
}

}  // namespace mayfly::detail
