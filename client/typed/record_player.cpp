#include "record_player.h"

#include <utility>

#include "base/printable.h"
#include "capture/capture_error.h"
#include "capture/schema_check.h"
#include "protocol/goodbye_text.h"
#include "protocol/identity.h"

namespace mayfly::detail {

RecordPlayer::RecordPlayer(World& world, Presence& presence, std::shared_ptr<const SchemaModel> own_model,
                           std::shared_ptr<const SchemaModel> recorded_model, std::string name)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      presence_(presence),
      own_model_(std::move(own_model)),
      recorded_model_(std::move(recorded_model)),
      name_(std::move(name)) {}

void RecordPlayer::check_schema(const SchemaModel& servers) const { require_compatible(servers, *own_model_, name_); }

void RecordPlayer::play(const capture::Record& record) {
  Mirror* mirror = presence_.mirror();
  if (record.has_joined()) {
    require(mirror == nullptr);
    join(record.joined());
  } else if (record.has_received()) {
    require(mirror != nullptr);
    const Result<> applied = mirror->apply(record.received().tick());
    if (!applied && applied.error().code == ErrorCode::LimitExceeded)
      throw CaptureError(ErrorCode::LimitExceeded, name_ + ": " + applied.error().message);
    require(applied.has_value());
  } else if (record.has_sent()) {
    require(mirror != nullptr && mirror->repeat_frame(record.sent()));
  } else if (record.has_call()) {
    ask(record.call());
  } else if (record.has_answer()) {
    const capture::Answer& answer = record.answer();
    replicator_.calls().resolve(RequestId{answer.id()}, static_cast<CommandStatus>(answer.status()), answer.payload());
  } else if (record.has_frame_start()) {
    presence_.set_reconnecting(record.frame_start().reconnecting());
    presence_.round_trip = std::chrono::nanoseconds(record.frame_start().round_trip());
    presence_.was_interrupted = record.frame_start().interrupted();
  } else if (record.has_left()) {
    presence_.leave({static_cast<DisconnectReason>(record.left().reason()), goodbye_text(record.left().message())});
  }
}

void RecordPlayer::discard_live_actions() {
  if (Mirror* mirror = presence_.mirror()) require(mirror->undo_writes());
  replicator_.discard_frame();
}

bool RecordPlayer::jump(RecordedClient& state, std::uint64_t tick, bool is_same_connection) {
  replicator_.calls().forget_pending();
  presence_.set_reconnecting(false);
  RecordedClient::Connection* connection = state.connection();
  if (presence_.mirror() != nullptr && (connection == nullptr || !is_same_connection)) {
    presence_.leave({DisconnectReason::ClientLeft, "the replay has moved out of this connection"});
    if (connection != nullptr) return false;
  }
  if (connection != nullptr) {
    if (presence_.mirror() == nullptr) join(connection->joined);
    world_.write<Connection>(world_.connection()).identity = from_wire(connection->joined.identity());
    require(
        presence_.mirror()->jump(connection->scenery.replica(), connection->held_rows, tick, connection->synchronized));
  }
  for (const auto& [id, call] : state.calls()) ask(call);
  return true;
}

void RecordPlayer::join(const capture::Joined& joined) {
  std::shared_ptr<const SchemaModel> model = model_of(joined, *recorded_model_);
  require(model != nullptr);
  check_schema(*model);
  presence_.join(std::move(model), {from_wire(joined.identity()), joined.join_payload(), printable(joined.address())},
                 Mirror::Source::Capture, joined.ticks_per_second());
}

void RecordPlayer::ask(const capture::Call& call) {
  CommandChannel* channel = replicator_.channels().command(call.component(), call.command());
  if (channel == nullptr) return;
  std::shared_ptr<void> request = channel->decode_request(call.payload());
  require(request != nullptr);
  replicator_.calls().reopen(RequestId{call.id()}, *channel, std::move(request),
                             replicator_.projection().entity_with(call.sender()));
}

void RecordPlayer::require(bool is_valid) const {
  if (is_valid) return;
  throw CaptureError(ErrorCode::Malformed,
                     name_ + " holds something malformed at or after tick " + std::to_string(presence_.server_tick()));
}

}  // namespace mayfly::detail
