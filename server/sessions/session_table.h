#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "mayfly/wire.pb.h"
#include "per_address_limiter.h"
#include "protocol/message_stream.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// The stream of each client that has been welcomed, wherever it is kept. It must outlive them.
class SessionTable {
 public:
  /// `session_slot` is held for as long as the stream lasts.
  void add(PeerId client, MessageStream& stream, PerAddressLimiter::SessionSlot session_slot);
  [[nodiscard]] bool has_at_least(std::size_t count) const;

  /// What that client proves itself with. It is never sent back, so a proof that was overheard is of no use.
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

  /// Call it in each tick, since it also lets input in.
  void bound_buffers(std::size_t max_bytes);

 private:
  struct Entry {
    MessageStream* stream;
    PerAddressLimiter::SessionSlot session_slot;
    std::uint64_t last_attempt = 0;
  };

  /// Returns what is left of `total`.
  std::size_t reduce_buffers(std::size_t total, std::size_t max_bytes);
  void remove(PeerId client);
  [[nodiscard]] std::optional<Disconnected> final_reason_of(PeerId client) const;

  std::string master_key_;
  std::map<PeerId, Entry> entries_;
  /// Why the latest were sent away. One that missed its goodbye must not come back as if its link had merely failed.
  std::map<PeerId, Disconnected> final_reasons_;
  std::deque<PeerId> final_reasons_by_age_;
};

}  // namespace mayfly::detail
