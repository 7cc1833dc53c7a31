#pragma once

#include <memory>

#include "base/link.h"
#include "mayfly/core/clock.h"
#include "mayfly/core/connection.h"
#include "poll_lock.h"

namespace mayfly::detail {

/// A room's end of a link that the host's thread polls. It writes to the socket from the room's own thread, and has its
/// own copy of the input, so the room needs the lock only for moments.
class RoomLink final : public Link {
 public:
  /// Call it on the host's thread.
  RoomLink(std::shared_ptr<Link> inner, std::shared_ptr<PollLock> lock);
  RoomLink(const RoomLink&) = delete;
  RoomLink& operator=(const RoomLink&) = delete;
  ~RoomLink() override;

  /// Fetches what has arrived. It needs the shared lock.
  void take_input();
  /// Says Goodbye in place of a room that has hung, and leaves that room a dead link. It needs the exclusive lock.
  void revoke(const Disconnected& why, const Clock& clock);
  /// The bytes since the last call.
  Traffic take_traffic() { return std::exchange(traffic_, {}); }

  void flush() override { write({}); }
  void write(std::string_view bytes) override;
  /// The next take_input() does it.
  void resume_reading() override {}
  std::size_t decode() override;
  void close() override;
  void abort() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return output.size() + inner_unsent_bytes_; }
  [[nodiscard]] std::size_t unread_bytes() const override { return input.size() + undecoded_bytes_; }
  [[nodiscard]] std::size_t memory() const override { return Link::memory() + inner_memory_; }
  void trim() override;
  [[nodiscard]] bool carries_datagrams() const override { return carries_datagrams_; }
  PacketCounts count_packets() override;

 private:
  /// Calls `use` under the shared lock, unless the link has been revoked.
  template <class Use>
  void with_inner(Use use);
  /// Returns whether there were any to pass.
  bool pass_datagrams();

  std::shared_ptr<PollLock> lock_;
  // The lock guards these two. The link is null once it has been revoked.
  std::shared_ptr<Link> inner_;
  bool has_written_ = false;

  // As of the last use of the inner link.
  std::size_t inner_unsent_bytes_ = 0;
  std::size_t undecoded_bytes_ = 0;
  std::size_t inner_memory_ = 0;
  bool carries_datagrams_;
  Traffic traffic_;
};

}  // namespace mayfly::detail
