// The part of Client that opens and ends connections and replays.
#include "client_impl.h"
#include "connector/outcome.h"
#include "log/logger.h"
#include "protocol/room_messages.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): it implements the public class with detail's

namespace {

/// Leaves room for the rest of Hello.
constexpr std::size_t max_join_payload_bytes = std::size_t{60} * 1024;
static_assert(max_join_payload_bytes + max_token_bytes < max_handshake_bytes);

}  // namespace

Result<> Client::Impl::connect(std::string url_text, std::string join_payload) {
  if (is_in_replayed_frame()) return {};
  // Allow connect() while rejoining: a game that reconnects on Disconnected cannot know that the client already is.
  if (state() != ClientState::Disconnected && !leaving_ && !is_rejoining_)
    misuse({"this client is connected: call disconnect() first"});
  if (Result<> ready = prepare(url_text, join_payload); !ready) return ready;
  options_.url = std::move(url_text);
  options_.join_payload = std::move(join_payload);
  if (!leaving_) open_next();
  return {};
}

Result<> Client::Impl::join(RoomRequest room, std::string url) {
  if (is_in_replayed_frame()) return {};
  if (std::string fault = find_fault(room); !fault.empty()) return Error{ErrorCode::InvalidArgument, std::move(fault)};
  if (url.empty()) url = options_.url;
  // The client leaves its room only once it is known that it can ask for the next.
  std::optional<RoomRequest> other = std::move(room);
  std::swap(options_.room, other);
  Result<> ready = prepare(url, options_.join_payload);
  std::swap(options_.room, other);
  if (!ready) return ready;
  disconnect();
  options_.room = std::move(other);
  return connect(std::move(url), options_.join_payload);
}

Result<> Client::Impl::set_token(std::string token) {
  const auto lock = connector_.lock();
  const Destination* destination = next_destination_ ? &*next_destination_ : connector_.destination();
  if (destination != nullptr) {
    if (Result<> fit = destination->check_token(token); !fit) return fit;
  }
  options_.token = std::move(token);
  if (!next_destination_) session_.connection().set_token(options_.token);
  return {};
}

void Client::Impl::disconnect() {
  if (state() == ClientState::Disconnected || is_in_replayed_frame()) return;
  start_leaving();
  if (!scene_.in_frame()) transmit();
}

void Client::Impl::drain() {
  if (!client_world_.has_joined() || replayer_) {
    disconnect();
    return;
  }
  replicator_.outbox().frame.set_drain(true);
}

void Client::Impl::start_leaving() {
  next_destination_.reset();
  next_replayer_.reset();
  if (!std::exchange(leaving_, true)) requests_before_leaving_ = replicator_.outbox().frame.requests_size();
}

Result<> Client::Impl::prepare(const std::string& url_text, const std::string& join_payload) {
  if (stopping_) return Error{ErrorCode::Stopped, "this client has been told to stop"};
  if (join_payload.size() > max_join_payload_bytes)
    return Error{ErrorCode::LimitExceeded, "a join payload may have at most 60 KiB"};
  return url_text.starts_with(replay_scheme) ? prepare_replay(url_text) : prepare_link(url_text);
}

Result<> Client::Impl::prepare_link(const std::string& url_text) {
  Result<Destination> destination = Destination::make(url_text, options_);
  if (!destination) return destination.error();
  const auto lock = connector_.lock();
  if (const int signal = options_.capture.save_signal; signal != 0 && !save_signal_) {
    save_signal_ = connector_.network().watch_signals({&signal, 1}, [this] { recorder_.handle_save_signal(); });
  }
  if (Result<> capturing = recorder_.follow_options(); !capturing) return capturing;
  next_replayer_.reset();
  next_destination_ = std::move(*destination);
  return {};
}

Result<> Client::Impl::prepare_replay(const std::string& url_text) {
  if (recorder_.running())
    return Error{ErrorCode::InvalidArgument, "a replay cannot be captured: stop the capture first"};
  try {
    next_replayer_ =
        std::make_unique<Replayer>(url_text.substr(replay_scheme.size()), options_.replay_as, client_world_);
  } catch (const CaptureError& failure) {
    return failure.error();
  }
  for (const std::string& warning : next_replayer_->warnings()) {
    if (!warning.empty()) logger_->warn("{}", warning);
  }
  next_destination_.reset();
  return {};
}

void Client::Impl::open_next() {
  const auto lock = connector_.lock();
  if (next_replayer_ || next_destination_) {
    session_.connection().close();
    is_rejoining_ = false;
  }
  if (next_replayer_) {
    replicator_.outgoing_requests().set_replaying(true);
    recorder_.set_replaying(true);

    replayer_ = std::move(next_replayer_);
    replayer_->start();
  } else if (next_destination_) {
    logger_->debug("connecting to {}", options_.url);
    connector_.connect(*std::exchange(next_destination_, std::nullopt), credentials_of(options_));
  }
}

void Client::Impl::handle_join() {
  const Admission& admission = *session_.connection().admission();
  const Connection connection{admission.identity, options_.join_payload, connector_.stream()->address()};
  client_world_.join(connection, /*is_live=*/true);
  recorder_.joined(admission, connection);
  room_ = admission.room;
  if (room_) rooms_.note_joined(room_->name);
  // A ticket is used up, so connecting again asks for the room by its name.
  if (options_.room) options_.room->ticket.clear();
  is_rejoining_ = false;
  logger_->debug("connected to {}", connection.address);
}

void Client::Impl::handle_disconnect(const Disconnected& end) {
  const bool was_connected = client_world_.has_joined();
  // Only debug level: the game already learns of this through Disconnected and run().
  logger_->debug("{}", describe_end(end, was_connected, connector_.stream()->address()));
  outcome_ = outcome_of(end, was_connected, connector_.stream()->address());
  end.reason == DisconnectReason::ClientLeft ? session_.connection().close()
                                             : session_.connection().drop_ended_stream();
  is_rejoining_ = connector_.stream() != nullptr;
  // The game never saw Connected for the lost session, so do not report its end.
  if (is_rejoining_ && !was_connected) return;
  recorder_.left(end);
  client_world_.leave(end);
  end_unseen_ = true;
}

void Client::Impl::notice_end_of_replay() {
  const std::optional<Result<>> outcome = replayer_->outcome();
  if (outcome)
    end_replay({DisconnectReason::ReplayEnded, *outcome ? "the capture is over" : outcome->error().message}, *outcome);
}

void Client::Impl::end_replay(const Disconnected& end, const Result<>& outcome) {
  // A capture that ends with its own Disconnected needs no second one.
  if (!outcome || !replayer_->has_left()) client_world_.leave(end);
  outcome_ = outcome;
  replayer_.reset();
  replicator_.outgoing_requests().set_replaying(false);
  recorder_.set_replaying(false);
  end_unseen_ = true;
}

}  // namespace mayfly
