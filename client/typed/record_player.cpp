#include "record_player.h"

#include <utility>

#include "base/printable.h"
#include "capture/capture_error.h"
#include "capture/schema_check.h"
#include "protocol/goodbye_text.h"
#include "protocol/identity.h"

namespace mayfly::detail {

RecordPlayer::RecordPlayer(ClientWorld& client_world, std::shared_ptr<const SchemaModel> recorded_model,
                           std::string name)
    : world_(client_world.world()),
      replicator_(WorldAccess::replicator(world_)),
      client_world_(client_world),
      session_(client_world.session()),
      recorded_model_(std::move(recorded_model)),
      name_(std::move(name)) {}

void RecordPlayer::check_schema(const SchemaModel& servers) const {
  require_compatible(servers, client_world_.own_model(), name_);
}

void RecordPlayer::play(const capture::Record& record) {
  if (record.has_joined()) {
    require(!has_joined());
    join(record.joined());
  } else if (record.has_received()) {
    require(has_joined());
    require(session_.replica()->apply(record.received().tick(), handler()));
  } else if (record.has_sent()) {
    require(has_joined() && client_world_.repeat_frame(record.sent()));
  } else if (record.has_call()) {
    ask(record.call());
  } else if (record.has_answer()) {
    const capture::Answer& answer = record.answer();
    replicator_.outgoing_requests().resolve(RequestId{answer.id()}, static_cast<CommandStatus>(answer.status()),
                                            answer.payload());
  } else if (record.has_frame_start()) {
    client_world_.set_reconnecting(record.frame_start().reconnecting());
    timing_.round_trip = std::chrono::nanoseconds(record.frame_start().round_trip());
    timing_.was_interrupted = record.frame_start().interrupted();
  } else if (record.has_left()) {
    leave({static_cast<DisconnectReason>(record.left().reason()), goodbye_text(record.left().message())});
  }
}

void RecordPlayer::discard_live_actions() {
  if (has_joined()) require(client_world_.undo_writes());
  replicator_.discard_frame();
}

bool RecordPlayer::jump(RecordedClient& state, std::uint64_t tick, bool is_same_connection) {
  replicator_.outgoing_requests().forget_pending();
  client_world_.set_reconnecting(false);
  RecordedClient::Connection* connection = state.connection();
  if (has_joined() && (connection == nullptr || !is_same_connection)) {
    leave({DisconnectReason::ClientLeft, "the replay has moved out of this connection"});
    if (connection != nullptr) return false;
  }
  if (connection != nullptr) {
    if (!has_joined()) join(connection->joined);
    world_.write<Connection>(world_.connection()).identity = from_wire(connection->joined.identity());
    require(session_.replica()->seek(connection->replica, tick, handler()));
  }
  for (const auto& [id, call] : state.calls()) ask(call);
  return true;
}

void RecordPlayer::join(const capture::Joined& joined) {
  std::shared_ptr<const SchemaModel> model = model_of(joined, *recorded_model_);
  require(model != nullptr);
  check_schema(*model);
  session_.open_recorded_replica(std::move(model), joined.ticks_per_second());
  client_world_.join({from_wire(joined.identity()), joined.join_payload(), printable(joined.address())},
                     /*is_live=*/false);
  timing_.round_trip = {};
  has_left_ = false;
}

void RecordPlayer::leave(const Disconnected& end) {
  client_world_.leave(end);
  has_left_ = true;
}

void RecordPlayer::ask(const capture::Call& call) {
  CommandChannel* channel = replicator_.channels().command(call.component(), call.command());
  if (channel == nullptr) return;
  std::shared_ptr<void> request = channel->decode_request(call.payload());
  require(request != nullptr);
  replicator_.outgoing_requests().reopen(RequestId{call.id()}, *channel, std::move(request), target_of(call),
                                         replicator_.projection().entity_with(call.sender()));
}

ChangeHandler RecordPlayer::handler() {
  return [this](const ChangeSet& changes) { return client_world_.applier()->apply(changes); };
}

void RecordPlayer::require(const Result<>& applied) const {
  if (!applied && applied.error().code == ErrorCode::LimitExceeded)
    throw CaptureError(ErrorCode::LimitExceeded, name_ + ": " + applied.error().message);
  require(applied.has_value());
}

void RecordPlayer::require(bool is_valid) const {
  if (is_valid) return;
  throw CaptureError(ErrorCode::Malformed,
                     name_ + " holds something malformed at or after tick " + std::to_string(session_.server_tick()));
}

}  // namespace mayfly::detail
