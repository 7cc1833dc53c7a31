#include "remote_peer.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "protocol/identity.h"

namespace mayfly::detail {

void RemotePeer::notify_authority(RowRef row, Authority authority) {
  const bool is_loss = authority == Authority::NotAuthoritative;
  authority_notices_.push_back({row, authority, is_loss ? 0 : journal_.replica().info(row).epoch});
  view_.reconsider(journal_.replica().info(row).slot);
}

void RemotePeer::deliver_request(const wire::Request& request, const Identity& caller, TimePoint deadline) {
  wire::Request& delivered = *messages().add_requests() = request;
  delivered.set_deadline_ms(stream_->clocks().remote_ms(deadline));
  to_wire(caller, *delivered.mutable_caller());
  message_bytes_ += delivered.ByteSizeLong();
}

void RemotePeer::deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) {
  wire::Response& response = *messages().add_responses();
  response.set_id(id);
  response.set_status(static_cast<std::uint32_t>(status));
  response.mutable_payload()->assign(payload);
  message_bytes_ += payload.size();
}

void RemotePeer::show_changes(const HandlerChanges& changes) {
  const auto earlier = std::ranges::find(handlers_changes_, changes.handler, &HandlerChanges::handler);
  if (earlier == handlers_changes_.end()) return handlers_changes_.push_back(changes);
  earlier->authors |= changes.authors;
  earlier->since = std::min(earlier->since, changes.since);
}

LaneStatus RemotePeer::lane_status() {
  if (!has_datagrams()) return LaneStatus::Closed;
  if (stream_->has_unsent_datagrams()) return LaneStatus::Congested;
  return stream_->take_request_for_whole_rows() ? LaneStatus::NeedsWholeRows : LaneStatus::Open;
}

void RemotePeer::change_identity(Identity identity) {
  messages().clear_identity();
  to_wire(identity, *messages().add_identity());
  set_identity(std::move(identity));
  view_.request_rescan();
}

void RemotePeer::acknowledge_frame() { messages().set_applied_frame(++frame_count_); }

void RemotePeer::refuse(std::uint64_t entity, std::uint32_t component, const std::string& reason) {
  wire::Refusal& refusal = *messages().add_refusals();
  refusal.set_frame(frame_count_);
  refusal.set_entity(entity);
  refusal.set_component(component);
  refusal.set_reason(reason);
}

void RemotePeer::drop_hidden_messages(const Reveal& reveal) {
  Replica& replica = journal_.replica();
  // If the client can no longer see a component, the component's removal tells it that it has lost authority.
  std::erase_if(authority_notices_, [&](const AuthorityNotice& item) {
    return !reveal(replica.info(item.row).slot, replica.type(item.row).id);
  });
  const auto keep_revealed = [&](auto& items) {
    const auto is_hidden = [&](const auto& item) {
      return !reveal(journal_.slot_of(item.entity()).value(), item.component());
    };
    items.erase(std::remove_if(items.begin(), items.end(), is_hidden), items.end());
  };
  if (!has_messages_) return;
  keep_revealed(*messages_.mutable_requests());
  keep_revealed(*messages_.mutable_refusals());
}

void RemotePeer::queue_datagrams(std::vector<TickEncoder::TableSize>* sizes) {
  DatagramRowState* lane = view_.lane();
  if (lane == nullptr) return;
  if (lane->end_tick([this](std::string_view datagram) { stream_->queue_datagram(datagram); }, sizes))
    must_send_tick_ = true;
}

void RemotePeer::send_tick(SharedParts shared, std::size_t max_queued_bytes) {
  handlers_changes_.clear();
  message_bytes_ = 0;
  if (view_.is_synchronized() && !std::exchange(told_synchronized_, true)) messages().set_synchronized(true);
  encode_messages();
  const std::size_t size = shared.state.size() + shared.events.size() + encoded_messages_.size();
  const bool had_datagrams = must_send_tick_ && view_.lane() != nullptr;
  // Send one empty tick when changes stop, so that a client with a server clock can tell rest from a late tick.
  const bool shows_rest =
      std::exchange(was_sent_state_, !shared.state.empty() || had_datagrams) && stream_->is_probed() && !is_behind();
  if (!std::exchange(must_send_tick_, false) && size == 0 && !shows_rest) return;

  overdue_bytes_ = is_behind() ? std::min(overdue_bytes_, stream_->unsent_bytes()) + shared.number.size() + size : 0;
  if (overdue_bytes_ > max_queued_bytes) {
    stream_->close(DisconnectReason::LimitExceeded,
                   "the client reads too slowly: over " + std::to_string(max_queued_bytes) + " bytes are waiting");
    return;
  }
  stream_->send(MessageKind::Tick, {shared.number, shared.state, shared.events, encoded_messages_});
}

wire::Tick& RemotePeer::messages() {
  has_messages_ = true;
  return messages_;
}

void RemotePeer::encode_messages() {
  Replica& replica = journal_.replica();
  for (const auto& [row, authority, epoch] : authority_notices_) {
    // The client would apply the notice to the component that replaced this row.
    if (journal_.removed(row)) continue;
    wire::AuthorityChange& change = *messages().add_authority_changes();
    change.set_entity(replica.info(row).entity);
    change.set_component(replica.type(row).id);
    change.set_state(static_cast<std::uint32_t>(authority));
    change.set_epoch(epoch);
  }
  authority_notices_.clear();

  encoded_messages_.clear();
  if (!std::exchange(has_messages_, false)) return;
  std::ignore = messages_.SerializeToString(&encoded_messages_);
  // A reused message would otherwise keep a burst's memory for as long as the client is connected.
  constexpr std::size_t most_kept_bytes = std::size_t{64} * 1024;
  encoded_messages_.size() > most_kept_bytes ? wire::Tick().Swap(&messages_) : messages_.Clear();
}

}  // namespace mayfly::detail
