#include "server_recorder.h"

#include "protocol/room_messages.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "capture/recorded_server.h"
#include "protocol/identity.h"

namespace mayfly::detail {
namespace {

std::uint64_t number_of(PeerId peer) { return static_cast<std::uint64_t>(peer); }

}  // namespace

ServerRecorder::ServerRecorder(Sources sources, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger)
    : Recorder(sources.options.capture, std::move(model), logger), sources_(sources) {}

void ServerRecorder::joined(RemotePeer& client) {
  client.recorded.identity = client.identity();
  if (is_active()) describe(client, *tick_.add_joined());
}

void ServerRecorder::note_store(const EntityStore& store) {
  has_store_ = true;
  // A capture that the options ask for starts later, in listen().
  const CaptureOptions& capture = sources_.options.capture;
  if (!is_recording() && capture.file.empty() && capture.keep_last == Duration::zero()) return;
  first_answers_.set_first_world(encode_world(sources_.journal.replica()));
  first_answers_.set_last_id(sources_.journal.last_id());
  first_answers_.set_is_new(store.is_new());
  first_answers_.set_is_shared(store.is_shared());
}

void ServerRecorder::begin_tick(std::uint64_t tick, capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  tick_number_ = tick;
  is_in_tick_ = true;
  if (tick == 1 && has_store_) {
    if (is_active()) tick_.mutable_store()->MergeFrom(first_answers_);
    capture::StoreAnswers().Swap(&first_answers_);
  }
  if (!is_active()) return;
  tick_.set_number(tick);
  tick_.set_cause(cause);
  tick_.set_dt_seconds(dt.count());
  tick_.set_received_at(time_of(now));
  client_ticks_.resize(sources_.clients.size());
  for (std::size_t index = 0; index < client_ticks_.size(); ++index) {
    RemotePeer& client = *sources_.clients[index];
    client.recorded.client_tick = &client_ticks_[index];
    client.recorded.unsent_bytes = client.stream().unsent_bytes();
    client.recorded.stepped = false;
  }
}

void ServerRecorder::received_frame(RemotePeer& client, std::string_view frame) {
  if (client.recorded.client_tick != nullptr)
    append_field(*client.recorded.client_tick, capture::ClientTick::kFramesFieldNumber, frame);
}

void ServerRecorder::left(RemotePeer& client, const Disconnected& why) {
  if (client.recorded.client_tick == nullptr) return;
  finish_client_tick(client, scratch_);
  capture::Left& left = *tick_.add_left();
  left.set_client(number_of(client.id()));
  left.set_reason(static_cast<std::uint32_t>(why.reason));
  left.set_message(why.message);
}

void ServerRecorder::authority_changed(PeerId peer, RowRef row, Authority authority) {
  if (is_active()) authority_notices_.push_back({peer, row, authority});
}

void ServerRecorder::sent(RemotePeer& client, const TickEncoder::ViewChanges* view, const EventLog::Selection& picked,
                          capture::ClientTick& scratch) {
  if (client.recorded.client_tick == nullptr || !is_active()) return;
  capture::ClientTick& client_tick = scratch;
  if (client.recorded.identity != client.identity()) {
    client.recorded.identity = client.identity();
    to_wire(*client.identity(), *client_tick.add_identity());
  }
  if (std::exchange(client.recorded.has_new_interest, false)) describe_interest(client, client_tick);
  client_tick.set_sees_all(view == nullptr);
  client_tick.set_is_owed(client.view().is_owed());
  client_tick.set_synchronized(client.view().is_synchronized());
  if (view != nullptr) describe(*view, client_tick);
  client_tick.set_all_events(picked.is_all);
  if (!picked.is_all) client_tick.mutable_events()->Add(picked.indexes.begin(), picked.indexes.end());
  finish_client_tick(client, client_tick);
}

void ServerRecorder::sent_all(std::initializer_list<std::string_view> world, const EventLog& events, ByteCounts& bytes,
                              TimePoint now) {
  tick_.set_sent_at(time_of(now));
  for (const std::string_view part : world) tick_.mutable_world()->append(part);
  tick_.mutable_world()->append(events.encoded());
  for (const EventLog::Entry& event : events.entries()) tick_.add_event_senders(number_of(event.sender));

  Replica& replica = sources_.journal.replica();
  for (const auto& [peer, row, authority] : authority_notices_) {
    // Skip removed rows: a reader would apply the change to any component that has replaced this one.
    if (sources_.journal.removed(row)) continue;
    capture::AuthorityChange& change = *tick_.add_authority_changes();
    change.set_client(number_of(peer));
    change.set_entity(replica.info(row).entity);
    change.set_component(replica.type(row).id);
    change.set_state(static_cast<std::uint32_t>(authority));
  }
  for (const std::uint32_t table : bytes.tables()) {
    tick_.add_component_bytes(replica.table(table).type().id);
    tick_.add_component_bytes(bytes.bytes_of(table));
  }
  note_owners();
}

void ServerRecorder::note_owners() {
  Replica& replica = sources_.journal.replica();
  for (const std::uint32_t slot : replica.take_slots_with_new_owner()) {
    const EntityRecord& record = replica.record(slot);
    if (record.id != 0) add_pair(*tick_.mutable_owners(), record.id, record.owner);
  }
}

void ServerRecorder::end_tick() {
  if (is_active()) {
    std::ignore = tick_.SerializeToString(&encoded_tick_);
    for (const std::string& client_tick : client_ticks_)
      append_field(encoded_tick_, capture::ServerTick::kClientsFieldNumber, client_tick);
    if (tap_ && parse(encoded_tick_, tick_)) tap_(tick_);
    add(capture::Record::kServerTick, encoded_tick_);
  } else {
    // A later capture gets them from its first keyframe.
    sources_.journal.replica().take_slots_with_new_owner();
  }
  const std::int64_t time = tick_.received_at();
  if (tick_.number() != 0) forget_tick();
  is_in_tick_ = false;
  end_frame();
  if (!is_keyframe_due(time)) return;
  // Only the writer thread has the earlier values that outdated rows stand for.
  const auto has_outdated_rows = [](const auto& client) { return client->view().has_outdated_rows(); };
  const bool can_supply = is_keyframe_quick() && std::ranges::none_of(sources_.clients, has_outdated_rows);
  can_supply ? supply_keyframe(time) : skip_keyframe(time);
}

// True if a keyframe takes a few milliseconds at most. A larger one would delay a tick, so the writer thread makes it.
bool ServerRecorder::is_keyframe_quick() const {
  constexpr std::size_t max_quick_size = 100'000;
  constexpr std::size_t max_quick_bytes = std::size_t{2} << 20U;
  std::size_t size = 0;
  for (const Table& table : sources_.journal.replica().tables()) size += table.row_count();
  for (const auto& client : sources_.clients) size += client->view().listed_count();
  std::size_t bytes = 0;
  for (const Table& table : sources_.journal.replica().tables()) {
    for (std::uint32_t place = 0; place < table.place_count() && size <= max_quick_size; ++place) {
      const RowView row = table.view(place);
      bytes += row.columns.size_bytes();
      for (const std::string& blob : row.blobs) bytes += blob.size();
    }
  }
  return size <= max_quick_size && bytes <= max_quick_bytes;
}

void ServerRecorder::forget_tick() {
  tick_.Clear();
  for (std::string& client_tick : client_ticks_) client_tick.clear();
  authority_notices_.clear();
  for (const auto& client : sources_.clients) client->recorded.client_tick = nullptr;
}

void ServerRecorder::describe(capture::Header& header) const {
  header.set_frames_per_second(sources_.options.loop.frames_per_second);
  header.set_position_precision(sources_.options.position_precision);
  header.set_session_id(sources_.session_id);
  header.set_seed(sources_.options.seed.value());
  header.set_has_store(has_store_);
  header.set_server(server_);
  header.set_lists_outdated_rows(true);
  wire::RoomInfo room = to_wire(sources_.options.room);
  room.clear_code();
  header.set_room(room.SerializeAsString());
}

void ServerRecorder::describe(capture::Keyframe& keyframe) {
  // Entities spawned before the first tick are recorded as part of that tick.
  if (tick_number_ == 0) return;
  Replica& replica = sources_.journal.replica();
  keyframe.set_world(encode_world(replica));
  add_writers(replica, keyframe);
  add_owners(replica, keyframe);
  sources_.router.each_pending(
      [&](PeerId caller, const wire::Request& request) { describe(caller, request, *keyframe.add_calls()); });
  for (const auto& client : sources_.clients) {
    describe(*client, *keyframe.add_connections());
    client->recorded = {nullptr, client->identity(), client->stream().traffic()};
    capture::ClientTick& view = *keyframe.add_views();
    view.set_client(number_of(client->id()));
    view.set_is_owed(client->view().is_owed());
    view.set_synchronized(client->view().is_synchronized());
    const std::optional<TickEncoder::ViewChanges> contents = client->view().contents();
    view.set_sees_all(!contents);
    describe_interest(*client, view);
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

void ServerRecorder::describe(const RemotePeer& client, capture::Joined& joined) const {
  joined.set_client(number_of(client.id()));
  to_wire(*client.identity(), *joined.mutable_identity());
  joined.set_address(client.stream().address());
  const auto* connection = sources_.scene.world().find<Connection>(client.connection());
  if (connection != nullptr && options().keep_join_payloads) joined.set_join_payload(connection->join_payload);
}

void ServerRecorder::describe(const TickEncoder::ViewChanges& view, capture::ClientTick& client_tick) const {
  Replica& replica = sources_.journal.replica();
  client_tick.mutable_entered()->Add(view.entered.begin(), view.entered.end());
  client_tick.mutable_departed()->Add(view.departed.begin(), view.departed.end());
  client_tick.mutable_deleted()->Add(view.deleted.begin(), view.deleted.end());
  const auto add_rows = [&replica](std::span<const RowRef> rows, Pairs& pairs) {
    for (const RowRef row : rows) add_pair(pairs, replica.info(row).entity, replica.type(row).id);
  };
  add_rows(view.hidden, *client_tick.mutable_hidden());
  add_rows(view.shown, *client_tick.mutable_shown());
  add_rows(view.caught_up, *client_tick.mutable_caught_up());
  add_rows(view.unconfirmed, *client_tick.mutable_unconfirmed());
  add_rows(view.confirmed, *client_tick.mutable_confirmed());
  const auto add_numbers = [&replica](std::span<const TickEncoder::ViewChanges::RowNumber> rows, Triples& triples) {
    for (const auto& [row, number] : rows) add_triple(triples, replica.info(row).entity, replica.type(row).id, number);
  };
  add_numbers(view.outdated, *client_tick.mutable_outdated());
  add_numbers(view.intervals, *client_tick.mutable_intervals());
  add_numbers(view.longest_steps, *client_tick.mutable_longest_steps());
}

void ServerRecorder::describe_interest(const RemotePeer& client, capture::ClientTick& client_tick) const {
  capture::GivenInterest& given = *client_tick.add_interest();
  Interest interest;
  for (const auto& [query, anchor] : sources_.interests.given_to(client.id())) {
    interest.queries.push_back(*query);
    given.set_anchor(anchor);
  }
  // The queries are recorded only for display, so leave them out if they nest too deeply to encode.
  if (Result<std::string> bytes = encode(interest)) given.set_queries(std::move(*bytes));
}

void ServerRecorder::describe(PeerId caller, const wire::Request& request, capture::Call& call) {
  call.set_client(number_of(caller));
  call.set_id(request.id());
  call.set_entity(request.entity());
  call.set_component(request.component());
  call.set_command(request.command());
  call.set_payload(request.payload());
}

void ServerRecorder::finish_client_tick(RemotePeer& client, capture::ClientTick& client_tick) {
  RemotePeer::Recorded& recorded = client.recorded;
  const Traffic before = std::exchange(recorded.traffic, client.stream().traffic());
  client_tick.set_client(number_of(client.id()));
  client_tick.set_stepped(recorded.stepped);
  client_tick.set_reconnecting(client.reconnecting);
  client_tick.set_unsent_bytes(recorded.unsent_bytes);
  client_tick.set_bytes_sent(recorded.traffic.bytes_sent - before.bytes_sent);
  client_tick.set_bytes_received(recorded.traffic.bytes_received - before.bytes_received);
  if (const LinkStats stats = client.link_meter.stats(); std::exchange(recorded.link_stats, stats) != stats) {
    capture::LinkStats& link = *client_tick.add_link_stats();
    link.set_round_trip(std::chrono::nanoseconds(stats.round_trip).count());
    link.set_jitter(std::chrono::nanoseconds(stats.jitter).count());
    link.set_loss(stats.loss);
  }
  if (const std::optional<Duration> round_trip = std::exchange(recorded.round_trip, std::nullopt))
    client_tick.set_round_trip(to_nanoseconds(*round_trip));
  std::ignore = client_tick.AppendToString(recorded.client_tick);
  client_tick.Clear();
}

}  // namespace mayfly::detail
