#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "mayfly/reactive/connection.h"
#include "mirror.h"

namespace mayfly::detail {

/// What a client's world has of its connection, be that to a server or to a capture.
class Presence {
 public:
  explicit Presence(World& world) : world_(world), replicator_(WorldAccess::replicator(world)) {}

  /// Null unless it has joined.
  [[nodiscard]] Mirror* mirror() const { return mirror_.get(); }
  /// It outlasts the connection.
  [[nodiscard]] std::uint64_t server_tick() const { return mirror_ ? mirror_->tick() : last_tick_; }

  /// Whether the last thing that it did was to leave.
  [[nodiscard]] bool has_left() const { return has_left_; }
  void expect_to_join() { has_left_ = false; }
  /// `model` is the server's.
  void join(std::shared_ptr<const SchemaModel> model, Connection connection, Mirror::Source source);
  /// Also for an attempt that never got as far as joining.
  void leave(const Disconnected& end);

 private:
  World& world_;
  Replicator& replicator_;
  std::unique_ptr<Mirror> mirror_;
  std::uint64_t last_tick_ = 0;
  bool has_left_ = false;
};

}  // namespace mayfly::detail
