#include "session_table.h"

#include <algorithm>
#include <vector>

#include "net/keys.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t max_final_reasons = 4096;

/// A minimum allowance, so that low-traffic clients are still read when the buffers are full.
constexpr std::size_t least_input_growth = std::size_t{16} * 1024;

bool is_final(const std::optional<Disconnected>& end) {
  using enum DisconnectReason;
  return end && (end->reason == Kicked || end->reason == Replaced || end->reason == LimitExceeded ||
                 end->reason == ProtocolError);
}

}  // namespace

void SessionTable::add(PeerId client, MessageStream& stream, PerAddressLimiter::SessionSlot session_slot,
                       Registration seat) {
  entries_[static_cast<std::uint64_t>(client)] = {&stream, std::move(session_slot), std::move(seat)};
  stream.limit_input_growth(least_input_growth);
  stream.lease = Registration(nullptr, [this, client](void* /*nothing*/) { remove(client); });
}

bool SessionTable::has_at_least(std::size_t count) const {
  const auto is_present = [](const auto& entry) { return !entry.second.stream->end(); };
  return entries_.size() >= count && std::cmp_greater_equal(std::ranges::count_if(entries_, is_present), count);
}

std::string SessionTable::resume_key_of(PeerId client) {
  if (master_key_.empty()) master_key_ = random_key();
  return derive_key(master_key_, static_cast<std::uint64_t>(client));
}

SessionTable::Outcome SessionTable::resume(const wire::Resume& request, MessageStream& fresh) {
  const PeerId client{request.client()};
  // A bad proof is not an error: the session may belong to an earlier server at this address.
  if (!constant_time_equal(request.proof(), derive_key(resume_key_of(client), request.attempt()))) return Outcome::Lost;
  if (const std::optional<Disconnected> final_reason = final_reason_of(client)) {
    fresh.close(final_reason->reason, final_reason->message);
    return Outcome::Refused;
  }
  auto found = entries_.find(request.client());
  if (found == entries_.end()) return Outcome::Lost;
  auto& [stream, session_slot, seat, last_attempt] = found.value();
  if (request.attempt() <= last_attempt) {
    fresh.close(DisconnectReason::Refused, "that attempt to resume has been used, or overtaken by a later one");
    return Outcome::Refused;
  }
  last_attempt = request.attempt();
  if (!stream->can_resend_from(request.received_bytes())) {
    stream->drop(DisconnectReason::SessionLost, "the client came back, but what it had missed was no longer kept");
    return Outcome::Lost;
  }
  stream->answer_resume(fresh, request.received_bytes());
  return Outcome::Resumed;
}

std::size_t SessionTable::bound_buffers(std::size_t max_bytes) {
  std::size_t total = 0;
  std::size_t memory = 0;
  for (const auto& [client, entry] : entries_) {
    total += entry.stream->buffered_bytes();
    memory += entry.stream->memory();
  }
  if (total > max_bytes) total = reduce_buffers(total, max_bytes);
  for (const auto& [client, entry] : entries_) {
    if (memory > max_bytes) entry.stream->trim();
    // Otherwise one poll could read a maximum-size message from every client.
    entry.stream->limit_input_growth(std::max(least_input_growth, (max_bytes - total) / entries_.size()));
  }
  return total;
}

std::size_t SessionTable::reduce_buffers(std::size_t total, std::size_t max_bytes) {
  std::vector<MessageStream*> streams;
  streams.reserve(entries_.size());
  for (const auto& [client, entry] : entries_) streams.push_back(entry.stream);
  const auto reduce = [&](auto size_of, auto action) {
    std::ranges::sort(streams, std::greater{}, size_of);
    for (auto stream = streams.begin(); stream != streams.end() && total > max_bytes; ++stream) {
      total -= std::invoke(size_of, *stream);
      action(**stream);
    }
  };
  // Drop resend logs first, which affects a client only if it then loses its link.
  reduce(&MessageStream::kept_bytes, [](MessageStream& stream) { stream.forget_kept_bytes(); });
  reduce(&MessageStream::buffered_bytes, [max_bytes](MessageStream& stream) {
    stream.drop(DisconnectReason::LimitExceeded, "the server's buffers are over " + std::to_string(max_bytes) +
                                                     " bytes, and this client had the most in them");
  });
  return total;
}

void SessionTable::remove(PeerId client) {
  const auto key = static_cast<std::uint64_t>(client);
  const std::optional<Disconnected>& end = entries_.at(key).stream->end();
  entries_.erase(key);
  if (!is_final(end)) return;
  final_reasons_[final_reasons_by_age_.emplace_back(client)] = *end;
  if (final_reasons_.size() <= max_final_reasons) return;
  final_reasons_.erase(final_reasons_by_age_.front());
  final_reasons_by_age_.pop_front();
}

std::optional<Disconnected> SessionTable::final_reason_of(PeerId client) const {
  if (const auto past = final_reasons_.find(client); past != final_reasons_.end()) return past->second;
  const auto present = entries_.find(static_cast<std::uint64_t>(client));
  return present != entries_.end() && is_final(present->second.stream->end()) ? present->second.stream->end()
                                                                              : std::nullopt;
}

}  // namespace mayfly::detail
