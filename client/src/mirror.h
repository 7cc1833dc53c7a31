#pragma once

#include <spdlog/fwd.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "held_rows.h"
#include "mayfly/wire.pb.h"
#include "reactive/replicator.h"
#include "replica/replica.h"
#include "replica/tick_decoder.h"

namespace mayfly::detail {

/// A client's copy of the server's world, for one connection. It takes ticks and gives frames, and does no I/O.
class Mirror final : private ReplicaObserver {
 public:
  Mirror(std::shared_ptr<const SchemaModel> model, World& world);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() override = default;

  /// False means that the tick is malformed, and that nothing more can be applied.
  [[nodiscard]] bool apply(std::string_view tick);
  /// What game code has done since the last call, as a PeerFrame that must be sent; empty if it did nothing.
  std::string_view take_frame(spdlog::logger& logger);
  /// Removes every replicated entity from the world.
  void clear_world();

  [[nodiscard]] std::uint64_t tick() const { return tick_number_; }
  [[nodiscard]] bool synchronized() const { return synchronized_; }
  [[nodiscard]] std::size_t unacknowledged_bytes() const { return held_rows_.unacknowledged_bytes(); }

 private:
  void entity_added(std::uint64_t entity) override;
  bool row_added(RowRef row) override;
  bool row_changed(RowRef row, Leaves leaves) override;
  void row_removed(RowRef row) override;
  void entity_removed(std::uint64_t entity, std::span<const RowRef> rows, bool departed) override;

  [[nodiscard]] bool apply_authority(const wire::AuthorityChange& change);
  [[nodiscard]] bool deliver_messages();
  void update_connection();

  World& world_;
  Replicator& replicator_;
  Projection& projection_;
  Replica replica_;
  TickDecoder decoder_;
  HeldRows held_rows_;
  wire::Tick tick_;
  std::uint64_t tick_number_ = 0;
  bool synchronized_ = false;
  std::string frame_;
};

}  // namespace mayfly::detail
