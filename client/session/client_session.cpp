#include "client_session.h"

#include <algorithm>
#include <tuple>

#include "protocol/datagram.h"
#include "protocol/event_payload.h"

namespace mayfly::detail {
namespace {

/// A well-behaved server may have read this much more than its receipts acknowledge.
constexpr std::size_t max_unreceipted_bytes = std::size_t{16} << 20U;

constexpr Duration probe_period = std::chrono::milliseconds{250};
static_assert(probe_period > shortest_probe_period);

/// Rounded as Loop rounds it, so that prediction steps by exactly the server's dt.
Seconds duration_of_tick(double ticks_per_second) {
  // Clamp the untrusted rate, since prediction runs one step per tick.
  return std::chrono::duration<double, std::milli>(1000 / std::clamp(ticks_per_second, 1e-3, 1e4));
}

DisconnectReason reason_for(const Error& error) {
  return error.code == ErrorCode::LimitExceeded ? DisconnectReason::LimitExceeded : DisconnectReason::ProtocolError;
}

}  // namespace

ClientSession::ClientSession(const Clock& clock, std::shared_ptr<const SchemaModel> own_model,
                             const SessionOptions& options)
    : clock_(clock), options_(options), connection_(clock, std::move(own_model), options) {}

bool ClientSession::is_worker() const {
  if (new_identity_) return new_identity_->has(worker_attribute);
  return connection_.admission() && connection_.admission()->identity.has(worker_attribute);
}

void ClientSession::receive(const Receiver& receiver) {
  if (!connection_.admission()) return;
  MessageStream& stream = *connection_.stream();
  const ChangeHandler handle = [this, &receiver](const ChangeSet& changes) {
    note_changes(changes);
    return receiver.on_changes ? receiver.on_changes(changes) : Result<>();
  };

  // Each datagram is applied after the stream's tick of the same number, so a link that loses nothing skips nothing.
  gather_datagrams(stream);
  auto datagram = datagrams_.begin();
  const auto apply_datagrams_up_to = [&](std::uint64_t tick) {
    for (; replica_ && datagram != datagrams_.end() && datagram->first <= tick; ++datagram) {
      if (!finish_applying(replica_->apply_datagram(datagram->second, handle), receiver)) return false;
    }
    return true;
  };
  while (apply_datagrams_up_to(server_tick())) {
    const std::optional<WireMessage> message = stream.receive();
    if (!message) {
      if (apply_datagrams_up_to(UINT64_MAX) && replica_ && replica_->take_need_for_whole_rows())
        stream.ask_for_whole_rows();
      return;
    }
    if (!replica_) {
      join();
      if (receiver.on_join) receiver.on_join();
    }
    const std::uint64_t now_ms = stream.clocks().own_ms(clock_.now());
    const bool is_tick = message->kind == MessageKind::Tick;
    if (!finish_applying(is_tick ? replica_->apply(message->body, handle, now_ms) : malformed_tick(), receiver)) return;
  }
}

std::string_view ClientSession::send(wire::PeerFrame& frame) {
  MessageStream& stream = *connection_.stream();
  const TimePoint now = clock_.now();
  for (wire::Request& request : *frame.mutable_requests()) {
    const PendingRequests::Request* pending = requests_.find(request.id());
    const TimePoint deadline = pending != nullptr ? std::max(pending->deadline, now) : now;
    request.set_timeout_ms(
        static_cast<std::uint32_t>(std::chrono::ceil<std::chrono::milliseconds>(deadline - now).count()));
    request.set_deadline_ms(stream.clocks().remote_ms(deadline));
  }
  for (wire::Emission& emission : *frame.mutable_emissions()) {
    round_payload(*emission.mutable_event(), replica_->rows().model());
    compact_payload(*emission.mutable_event(), replica_->rows().model());
  }
  if (!frame.writes().empty()) {
    const Duration pause =
        std::clamp<Duration>(last_frame_ - std::exchange(last_write_, now), {}, std::chrono::seconds{1});
    frame.set_pause_ms(static_cast<std::uint32_t>(pause / std::chrono::milliseconds{1}));
  }
  std::ignore = frame.SerializeToString(&sent_);
  replica_->held_rows().remember(frame, sent_);
  stream.send(MessageKind::PeerFrame, {sent_});
  next_pulse_ = now + pulse_period;
  enforce_send_limit(stream);
  return sent_;
}

void ClientSession::pulse() {
  // The server's stall timer starts at the handshake, so pulse even before the first tick arrives.
  if (!connection_.admission()) return;
  MessageStream& stream = *connection_.stream();
  if (const TimePoint now = clock_.now(); now >= next_pulse_) {
    if (is_worker()) stream.send(MessageKind::Pulse, {});
    next_pulse_ = now + pulse_period;
  }
  enforce_send_limit(stream);
}

void ClientSession::open_recorded_replica(std::shared_ptr<const SchemaModel> model, double ticks_per_second) {
  open_replica(std::move(model), ticks_per_second, /*is_live=*/false);
}

void ClientSession::drop_replica() {
  last_tick_ = server_tick();
  replica_.reset();
  new_identity_.reset();
  releases_.Clear();
}

const ServerClock& ClientSession::start_clock() {
  if (!std::exchange(is_clock_started_, true))
    estimator_.begin_frame({}, {.newest = server_tick(), .is_new_connection = true}, tick_duration_, {});
  return estimator_;
}

Duration ClientSession::measure_round_trip() {
  if (is_clock_started_ && replica_) {
    if (const auto sample = connection_.stream()->measure_round_trip(clock_.now(), probe_period))
      round_trip_.add(*sample);
  }
  return round_trip_.value();
}

void ClientSession::advance_clock(Seconds dt, const FrameTiming& timing) {
  const ArrivedTicks arrivals = replica_ ? replica_->take_arrivals() : ArrivedTicks{.newest = last_tick_};
  if (!is_clock_started_) return;
  if (timing.was_interrupted) estimator_.resynchronize();
  estimator_.begin_frame(dt, arrivals, tick_duration_, timing.round_trip);
}

void ClientSession::open_replica(std::shared_ptr<const SchemaModel> model, double ticks_per_second, bool is_live) {
  replica_ = std::make_unique<ClientReplica>(
      std::move(model), requests_,
      ReplicaOptions{is_live, options_.keeps_rows, options_.max_list_entries, options_.max_world_bytes});
  round_trip_ = {};
  if (ticks_per_second > 0) tick_duration_ = duration_of_tick(ticks_per_second);
}

void ClientSession::join() {
  const Admission& admission = *connection_.admission();
  // The precision matters only to rows, and sessions without it can share one model.
  open_replica(
      options_.keeps_rows ? admission.model->with_position_precision(admission.position_precision) : admission.model,
      admission.ticks_per_second, /*is_live=*/true);
}

void ClientSession::gather_datagrams(MessageStream& stream) {
  datagrams_.clear();
  while (const auto datagram = stream.receive_datagram()) {
    if (options_.keeps_rows) datagrams_.emplace_back(tick_of_datagram(*datagram), *datagram);
  }
  std::ranges::sort(datagrams_);
}

bool ClientSession::finish_applying(const Result<>& applied, const Receiver& receiver) {
  if (!applied) {
    connection_.stream()->close(reason_for(applied.error()), applied.error().message);
    return false;
  }
  if (!releases_.releases().empty()) {
    send(releases_);
    releases_.Clear();
  }
  return !receiver.is_full || !receiver.is_full();
}

void ClientSession::note_changes(const ChangeSet& changes) {
  if (changes.identity) new_identity_ = changes.identity;
  if (!options_.releases_authority) return;
  for (const auto& [row, authority, epoch] : changes.authority_changes) {
    // A later change in the same tick may have ended the grant.
    if (authority != Authority::LossImminent || replica_->held_rows().epoch_of(row) != epoch) continue;
    wire::Release& release = *releases_.add_releases();
    release.set_entity(changes.replica->info(row).entity);
    release.set_component(changes.replica->type(row).id);
    release.set_epoch(epoch);
  }
}

void ClientSession::enforce_send_limit(MessageStream& stream) const {
  const std::size_t unacknowledged = replica_ ? replica_->held_rows().unacknowledged_bytes() : 0;
  // Check all three, since a server could acknowledge frames that it has not read, or withhold its receipts.
  const std::size_t unreceipted = stream.kept_bytes() - std::min(stream.kept_bytes(), max_unreceipted_bytes);
  if (std::max({unacknowledged, unreceipted, stream.unsent_bytes()}) > options_.max_unacknowledged_bytes)
    stream.close(DisconnectReason::LimitExceeded, "the server is not keeping up with what this client sends");
}

}  // namespace mayfly::detail
