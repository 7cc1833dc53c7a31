#include "client_recorder.h"

#include <string>

#include "capture/recorded_client.h"
#include "protocol/identity.h"

namespace mayfly::detail {

ClientRecorder::ClientRecorder(const ClientOptions& options, const std::shared_ptr<const SchemaModel>& model,
                               Scene& scene, const ClientWorld& client_world, const Network& network,
                               spdlog::logger& logger)
    : Recorder(options.capture, model, logger),
      model_(*model),
      scene_(scene),
      replicator_(WorldAccess::replicator(scene.world())),
      client_world_(client_world),
      session_(client_world.session()),
      network_(network) {
  replicator_.outgoing_requests().set_observer(this);
}

void ClientRecorder::joined(const Admission& admission, const Connection& connection) {
  joined_.Clear();
  joined_.set_client(admission.client);
  to_wire(connection.identity, *joined_.mutable_identity());
  joined_.set_address(connection.address);
  if (options().keep_join_payloads) joined_.set_join_payload(connection.join_payload);
  joined_.set_session_id(admission.session_id);
  if (admission.model->descriptors() != model_.descriptors()) joined_.set_descriptors(admission.model->descriptors());
  joined_.set_position_precision(admission.position_precision);
  joined_.set_ticks_per_second(admission.ticks_per_second);
  add(capture::Record::kJoined, joined_);
}

void ClientRecorder::received(const ChangeSet& changes) {
  if (!is_listening()) return;
  capture::Received record;
  record.set_number(changes.tick);
  record.set_from_datagram(changes.from_datagram);
  record.set_tick(session_.replica()->encode_changes());
  add(capture::Record::kReceived, record);
}

void ClientRecorder::sent(std::string_view frame) {
  if (!is_listening()) return;
  capture::Record record;
  record.set_sent(std::string(frame));
  add(record);
}

void ClientRecorder::left(const Disconnected& end) {
  capture::Left record;
  record.set_client(client_world_.has_joined() ? joined_.client() : 0);
  record.set_reason(static_cast<std::uint32_t>(end.reason));
  record.set_message(end.message);
  add(capture::Record::kLeft, record);
}

void ClientRecorder::frame_started(Seconds dt, const FrameTiming& timing) {
  if (!is_listening()) return;
  has_started_frame_ = true;
  capture::FrameStart record;
  record.set_time(time_of(now()));
  record.set_dt_seconds(dt.count());
  record.set_reconnecting(client_world_.is_reconnecting());
  record.set_round_trip(std::chrono::nanoseconds(timing.round_trip).count());
  record.set_interrupted(timing.was_interrupted);
  add(capture::Record::kFrameStart, record);
}

void ClientRecorder::frame_ended() {
  if (std::exchange(has_started_frame_, false)) add(capture::Record::kFrameEnd, capture::FrameEnd::default_instance());
  end_frame();
}

void ClientRecorder::describe(capture::Header& header) const {
  header.set_is_clients(true);
  header.set_frames_per_second(scene_.loop().options().frames_per_second);
}

void ClientRecorder::describe(capture::Keyframe& keyframe) {
  for (const auto& [id, call] : replicator_.outgoing_requests().pending()) describe(call, *keyframe.add_calls());
  ClientReplica* replica = session_.replica();
  if (replica == nullptr) return;
  const World& world = scene_.world();
  if (const auto* connection = world.find<Connection>(world.connection())) {
    to_wire(connection->identity, *joined_.mutable_identity());
  }
  keyframe.mutable_moment()->set_connection(1);
  *keyframe.add_connections() = joined_;

  keyframe.set_newest_datagram(replica->newest_tick());
  add_replica(*replica, keyframe);
}

Result<> ClientRecorder::check_start() const {
  if (!is_replaying_) return {};
  return Error{ErrorCode::InvalidArgument, "a replay cannot be captured: mayfly cut copies a part of a capture"};
}

void ClientRecorder::opened(const OutgoingRequests::Entry& call) {
  if (!is_listening()) return;
  capture::Call record;
  describe(call, record);
  add(capture::Record::kCall, record);
}

void ClientRecorder::gave_up(RequestId id, CommandStatus status, std::string_view message) {
  if (!is_listening()) return;
  capture::Answer record;
  record.set_id(static_cast<std::uint64_t>(id));
  record.set_status(static_cast<std::uint32_t>(status));
  record.set_payload(std::string(message));
  add(capture::Record::kAnswer, record);
}

void ClientRecorder::describe(const OutgoingRequests::Entry& call, capture::Call& recorded) const {
  recorded.set_id(static_cast<std::uint64_t>(call.outcome.id));
  recorded.set_entity(call.target.entity);
  recorded.set_component(call.target.component);
  recorded.set_command(call.target.command);
  recorded.set_payload(call.channel->encode_request(call.request.get()));
  const World& world = scene_.world();
  const EntityId sender = world.id_of(call.from);
  // An entity that left the view and came back has the same id but a new handle.
  if (WorldAccess::replicator(scene_.world()).projection().entity_with(sender.value) == call.from)
    recorded.set_sender(sender.value);
}

}  // namespace mayfly::detail
