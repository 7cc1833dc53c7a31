#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "base/flat_map.h"
#include "mayfly/wire.pb.h"
#include "per_address_limiter.h"
#include "protocol/message_stream.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// Tracks the stream of every client that has been sent Welcome. It does not own the streams, and must outlive them.
class SessionTable {
 public:
  /// `session_slot` and `seat` are held for as long as the stream lasts.
  void add(PeerId client, MessageStream& stream, PerAddressLimiter::SessionSlot session_slot, Registration seat);
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has_at_least(std::size_t count) const;

  /// The key for a client's resume proofs. The client never sends it back, so an intercepted proof cannot be reused.
  std::string resume_key_of(PeerId client);

  enum class Outcome : std::uint8_t {
    /// The session has taken the link of `fresh`.
    Resumed,
    /// `fresh` has been closed.
    Refused,
    /// The client may start a new session.
    Lost,
  };
  Outcome resume(const wire::Resume& request, MessageStream& fresh);

  /// Call it in each tick, since it also renews each stream's input allowance. Returns the bytes that are buffered.
  std::size_t bound_buffers(std::size_t max_bytes);

 private:
  struct Entry {
    MessageStream* stream = nullptr;
    PerAddressLimiter::SessionSlot session_slot;
    Registration seat;
    std::uint64_t last_attempt = 0;
  };

  /// Returns the total after freeing buffers.
  std::size_t reduce_buffers(std::size_t total, std::size_t max_bytes);
  void remove(PeerId client);
  [[nodiscard]] std::optional<Disconnected> final_reason_of(PeerId client) const;

  std::string master_key_;
  /// By PeerId.
  FlatMap<std::uint64_t, Entry> entries_;
  /// Why recent sessions were ended for good. A client that missed its Goodbye must not rejoin as if its link had
  /// failed.
  std::map<PeerId, Disconnected> final_reasons_;
  std::deque<PeerId> final_reasons_by_age_;
};

}  // namespace mayfly::detail
