#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// A server's health, which other threads can read even when the game thread has hung.
class ServerHealth {
 public:
  enum class Phase : std::uint8_t { Starting, Serving, Draining, Stopping };

  explicit ServerHealth(Duration stall_limit) : stall_limit_(stall_limit) {}

  /// Call on each tick, and when the phase changes.
  void note(Phase phase) {
    last_tick_ = Clock::now();
    phase_ = phase;
  }

  struct Occupancy {
    std::size_t players = 0;
    std::size_t rooms = 0;

    [[nodiscard]] bool is_empty() const { return players + rooms == 0; }
  };
  void note_occupancy(const Occupancy& occupancy) {
    players_ = occupancy.players;
    rooms_ = occupancy.rooms;
    if (!occupancy.is_empty()) has_been_used_ = true;
  }
  [[nodiscard]] Occupancy occupancy() const { return {players_, rooms_}; }
  [[nodiscard]] bool has_been_used() const { return has_been_used_; }

  /// For another thread to stop the server, which checks in each tick.
  void request_stop() { is_stop_requested_ = true; }
  [[nodiscard]] bool is_stop_requested() const { return is_stop_requested_; }

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool is_running() const { return phase_ == Phase::Serving || phase_ == Phase::Draining; }
  /// Never true while starting or stopping, since loading or committing a store has no time limit.
  [[nodiscard]] bool is_stalled() const { return is_running() && Clock::now() - last_tick() > stall_limit_; }
  [[nodiscard]] std::chrono::steady_clock::time_point last_tick() const { return last_tick_; }

 private:
  using Clock = std::chrono::steady_clock;

  Duration stall_limit_;
  std::atomic<Phase> phase_ = Phase::Starting;
  std::atomic<Clock::time_point> last_tick_{};
  std::atomic<std::size_t> players_ = 0;
  std::atomic<std::size_t> rooms_ = 0;
  std::atomic<bool> has_been_used_ = false;
  std::atomic<bool> is_stop_requested_ = false;
};

}  // namespace mayfly::detail
