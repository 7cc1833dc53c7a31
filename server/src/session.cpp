#include "session.h"

#include <algorithm>
#include <utility>

#include "reactive/identity.h"

namespace mayfly::detail {

void Session::tell_authority(RowRef row, Authority authority) {
  const bool is_loss = authority == Authority::NotAuthoritative;
  authority_news_.push_back({row, authority, is_loss ? 0 : journal_.replica().info(row).epoch});
}

void Session::deliver_request(const wire::Request& request, const Member& caller) {
  wire::Request& delivered = *news().add_requests() = request;
  to_wire(*caller.identity(), *delivered.mutable_caller());
}

void Session::deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) {
  wire::Response& response = *news().add_responses();
  response.set_id(id);
  response.set_status(static_cast<std::uint32_t>(status));
  response.mutable_payload()->assign(payload);
}

void Session::acknowledge_frame() { news().set_applied_frame(++frame_count_); }

void Session::refuse(const wire::Write& write) {
  wire::Refusal& refusal = *news().add_refusals();
  refusal.set_frame(frame_count_);
  refusal.set_entity(write.entity());
  refusal.set_component(write.component());
}

void Session::send_tick(SharedParts shared, std::size_t max_queued_bytes) {
  encode_news();
  if (has_world_ && shared.state.empty() && shared.events.empty() && encoded_news_.empty()) return;

  excused_bytes_ = std::min(excused_bytes_, stream_->unsent_bytes());
  if (stream_->unsent_bytes() - excused_bytes_ > max_queued_bytes) {
    stream_->close(DisconnectReason::LimitExceeded,
                   "the client reads too slowly: over " + std::to_string(max_queued_bytes) + " bytes are waiting");
    return;
  }
  stream_->send(MessageKind::Tick, {shared.number, shared.state, shared.events, encoded_news_});
  if (!std::exchange(has_world_, true)) excused_bytes_ = stream_->unsent_bytes();
}

wire::Tick& Session::news() {
  has_news_ = true;
  return news_;
}

void Session::encode_news() {
  Replica& replica = journal_.replica();
  for (const auto& [row, authority, epoch] : authority_news_) {
    // The client would take it to be about the component that has replaced this one.
    if (journal_.removed(row)) continue;
    wire::AuthorityChange& change = *news().add_authority_changes();
    change.set_entity(replica.info(row).entity);
    change.set_component(replica.type(row).id);
    change.set_state(static_cast<std::uint32_t>(authority));
    change.set_epoch(epoch);
  }
  authority_news_.clear();

  encoded_news_.clear();
  if (!std::exchange(has_news_, false)) return;
  news_.SerializeToString(&encoded_news_);
  news_.Clear();
}

}  // namespace mayfly::detail
