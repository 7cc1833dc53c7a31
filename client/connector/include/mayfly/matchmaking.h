#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/core/rooms.h"

namespace mayfly {

namespace detail {
class RoomClient;
}

/// The outcome of a request to a room host. It arrives in the background, even while the game is not stepping.
template <class T>
class Pending {
 public:
  [[nodiscard]] bool ready() const { return state_->is_ready.load(std::memory_order_acquire); }
  /// Throws UsageError until ready().
  [[nodiscard]] const Result<T>& result() const& {
    if (!ready()) detail::misuse({"the host has not answered yet: check ready(), or use Client::wait_for()"});
    return *state_->result;  // NOLINT(bugprone-unchecked-optional-access): it is set before `is_ready`
  }

 private:
  friend detail::RoomClient;

  struct State {
    std::optional<Result<T>> result;
    std::atomic<bool> is_ready = false;
  };

  Pending() = default;
  void resolve(Result<T> result) const {
    state_->result.emplace(std::move(result));
    state_->is_ready.store(true, std::memory_order_release);
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// A client's requests to the room host at its URL. Each has its own connection, so the client may be in a room or in
/// none.
class Matchmaking {
 public:
  /// The public rooms that match, by name.
  virtual Pending<std::vector<RoomInfo>> list(const RoomQuery& query = {}) = 0;
  /// Creates a room, and takes no seat in it. With CreateRoom::IfNone, it first looks for one.
  virtual Pending<RoomInfo> create(const RoomRequest& room) = 0;
  /// Reserves seats. The client renews the reservation until it joins that room, reserves again or calls release().
  virtual Pending<Seat> reserve(const RoomRequest& room) = 0;
  /// Cancels the reservation that this client is renewing, for its whole party.
  virtual void release() = 0;

 protected:
  ~Matchmaking() = default;
};

}  // namespace mayfly
