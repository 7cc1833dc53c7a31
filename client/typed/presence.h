#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "mayfly/frame/loop.h"
#include "mayfly/reactive/connection.h"
#include "mirror.h"

namespace mayfly::detail {

/// What a client's world has of its connection, be that to a server or to a capture.
class Presence {
 public:
  Presence(World& world, Mirror::Limits limits)
      : world_(world), replicator_(WorldAccess::replicator(world)), limits_(std::move(limits)) {}

  /// Null unless it has joined.
  [[nodiscard]] Mirror* mirror() const { return mirror_.get(); }
  /// It outlasts the connection.
  [[nodiscard]] std::uint64_t server_tick() const { return mirror_ ? mirror_->tick() : last_tick_; }

  /// Whether the last thing that it did was to leave.
  [[nodiscard]] bool has_left() const { return has_left_; }
  void expect_to_join() { has_left_ = false; }

  [[nodiscard]] bool is_reconnecting() const;
  void set_reconnecting(bool reconnecting);
  /// `model` is the server's.
  void join(std::shared_ptr<const SchemaModel> model, Connection connection, Mirror::Source source,
            double ticks_per_second);
  /// Also for an attempt that never got as far as joining.
  void leave(const Disconnected& end);

  /// What has come since the last call.
  Arrivals take_arrivals();
  [[nodiscard]] Seconds tick_duration() const { return tick_duration_; }

  Duration round_trip{};
  /// Whether game time stood still just before this frame.
  bool was_interrupted = false;

 private:
  World& world_;
  Replicator& replicator_;
  Mirror::Limits limits_;
  std::unique_ptr<Mirror> mirror_;
  std::uint64_t last_tick_ = 0;
  bool has_left_ = false;
  Seconds tick_duration_{1 / LoopOptions{}.frames_per_second};
};

}  // namespace mayfly::detail
