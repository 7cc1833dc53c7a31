#include "recorded_client.h"

#include <algorithm>

#include "mayfly/core/command_status.h"
#include "protocol/precision.h"
#include "protocol/wire_authority.h"
#include "protocol/wire_enums.h"
#include "records.h"

namespace mayfly::detail {

bool RecordedClient::load(const capture::Keyframe& keyframe) {
  for (const capture::Call& call : keyframe.calls()) add_call(call);
  if (keyframe.connections().empty()) return true;
  if (!join(keyframe.connections(0))) return false;
  connection_->newest_datagram = keyframe.newest_datagram();
  return connection_->replica.load(keyframe.world(), keyframe.synchronized()) && load_held_rows(keyframe);
}

bool RecordedClient::apply(const capture::Record& record, const ChangeHandler& handle) {
  switch (record.kind_case()) {
    case capture::Record::kJoined:
      return !connection_ && join(record.joined());
    case capture::Record::kReceived:
      return connection_ && receive(record.received(), handle);
    case capture::Record::kSent:
      return connection_ && parse(record.sent(), frame_) &&
             connection_->replica.held_rows().repeat(frame_, record.sent());
    case capture::Record::kCall:
      add_call(record.call());
      return true;
    case capture::Record::kAnswer:
      calls_.erase(record.answer().id());
      requests_.finish(record.answer().id(), {}, {});
      return is_wire_status(record.answer().status());
    case capture::Record::kLeft:
      connection_.reset();
      calls_.clear();
      requests_ = {};
      return is_wire_reason(record.left().reason());
    default:
      return record.has_mark() || record.has_frame_start() || record.has_frame_end();
  }
}

void RecordedClient::save(capture::Keyframe& keyframe) {
  for (const auto& [id, call] : calls_) *keyframe.add_calls() = call;
  if (!connection_) return;
  *keyframe.add_connections() = connection_->joined;
  keyframe.set_newest_datagram(connection_->newest_datagram);
  add_replica(connection_->replica, keyframe);
}

void RecordedClient::add_call(const capture::Call& call) {
  calls_[call.id()] = call;
  requests_.add(call.id(), target_of(call));
}

bool RecordedClient::join(const capture::Joined& joined) {
  const std::shared_ptr<const SchemaModel> model = model_of(joined, *model_);
  if (model) connection_ = std::make_unique<Connection>(joined, model, requests_);
  return model != nullptr;
}

bool RecordedClient::receive(const capture::Received& received, const ChangeHandler& handle) {
  if (!connection_->replica.apply(received.tick(), handle)) return false;
  const wire::Tick& tick = connection_->replica.message();
  if (received.from_datagram())
    connection_->newest_datagram = std::max(connection_->newest_datagram, received.number());
  for (const wire::Response& response : tick.responses()) calls_.erase(response.id());
  for (const wire::Identity& identity : tick.identity()) *connection_->joined.mutable_identity() = identity;
  return tick.number() == received.number() && tick.from_datagram() == received.from_datagram();
}

bool RecordedClient::load_held_rows(const capture::Keyframe& keyframe) {
  Replica& replica = connection_->replica.rows();
  HeldRows::State state;
  for (const capture::HeldRow& saved : keyframe.held_rows()) {
    const std::optional<RowRef> row = replica.find(saved.entity(), saved.component());
    if (!row || !is_wire_authority(saved.state())) return false;
    state.rows[*row] = {
        .sent = {{saved.columns().begin(), saved.columns().end()}, {saved.blobs().begin(), saved.blobs().end()}},
        .distrusted_until = {saved.distrusted_until().begin(), saved.distrusted_until().end()},
        .epoch = saved.epoch(),
        .authority = static_cast<Authority>(saved.state())};
    if (saved.is_being_corrected()) state.correcting.insert(*row);
  }
  state.applied_frame = keyframe.applied_frame();
  state.frames_in_flight.assign(keyframe.frames_in_flight().begin(), keyframe.frames_in_flight().end());
  return connection_->replica.held_rows().restore(std::move(state));
}

std::shared_ptr<const SchemaModel> model_of(const capture::Joined& joined, const SchemaModel& model) {
  const double precision = joined.position_precision();
  if (!is_position_precision(precision)) return nullptr;
  if (joined.descriptors().empty()) return model.with_position_precision(precision);
  const auto servers = SchemaModel::parse(joined.descriptors());
  return servers ? (*servers)->with_position_precision(precision) : nullptr;
}

CommandTarget target_of(const capture::Call& call) { return {call.entity(), call.component(), call.command()}; }

void add_replica(ClientReplica& replica, capture::Keyframe& keyframe) {
  keyframe.set_world(encode_world(replica.rows()));
  keyframe.set_synchronized(replica.synchronized());
  const HeldRows::State state = replica.held_rows().state();
  for (const auto& [row, held] : state.rows) {
    capture::HeldRow& saved = *keyframe.add_held_rows();
    saved.set_entity(replica.rows().info(row).entity);
    saved.set_component(replica.rows().type(row).id);
    saved.set_state(static_cast<std::uint32_t>(held.authority));
    saved.set_epoch(held.epoch);
    saved.mutable_columns()->Assign(held.sent.columns.begin(), held.sent.columns.end());
    saved.mutable_blobs()->Assign(held.sent.blobs.begin(), held.sent.blobs.end());
    saved.mutable_distrusted_until()->Assign(held.distrusted_until.begin(), held.distrusted_until.end());
    saved.set_is_being_corrected(state.correcting.contains(row));
  }
  keyframe.set_applied_frame(state.applied_frame);
  keyframe.mutable_frames_in_flight()->Assign(state.frames_in_flight.begin(), state.frames_in_flight.end());
}

}  // namespace mayfly::detail
