#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "protocol/parse_message.h"
#include "protocol/replica.h"
#include "protocol/tick_decoder.h"

namespace mayfly::detail {

/// Hears of what it likes as a recorded tick is applied.
class TickObserver : public ReplicaObserver {
 public:
  void entity_added(std::uint64_t /*entity*/) override {}
  bool row_added(RowRef /*row*/) override { return true; }
  bool row_changed(RowRef /*row*/, Leaves /*leaves*/) override { return true; }
  void row_removed(RowRef /*row*/) override {}
  void entity_removed(std::uint64_t /*entity*/, std::span<const RowRef> /*rows*/, RemovalReason /*reason*/) override {}
  /// All else has been applied, and the entities that the tick removes are still there.
  virtual bool before_removals() { return true; }
};

/// A replica that follows recorded ticks.
class Scenery {
 public:
  explicit Scenery(std::shared_ptr<const SchemaModel> model)
      : replica_(std::move(model)), decoder_(replica_, nobody_) {}
  Scenery(const Scenery&) = delete;
  Scenery& operator=(const Scenery&) = delete;

  [[nodiscard]] Replica& replica() { return replica_; }
  /// The last one applied.
  [[nodiscard]] const wire::Tick& tick() const { return tick_; }

  /// Takes a keyframe's world. False, here and below, means that the bytes are malformed.
  [[nodiscard]] bool load(std::string_view world);

  /// Calls `between` once the rows have changed, and before entities are removed. `observer` may be null.
  template <class Between>
  [[nodiscard]] bool apply(std::string_view tick, TickObserver* observer, Between between) {
    TickObserver& heard_by = observer != nullptr ? *observer : nobody_;
    decoder_.set_observer(heard_by);
    return parse_message(tick, tick_) && decoder_.apply_changes(tick_) && between() && heard_by.before_removals() &&
           decoder_.apply_entity_removals(tick_);
  }

 private:
  struct Nobody final : TickObserver {
    bool took_batch(const RowBatch& /*batch*/) override { return true; }
  };

  Nobody nobody_;
  Replica replica_;
  TickDecoder decoder_;
  wire::Tick tick_;
};

/// A Tick that adds all of a replica, at its places.
std::string encode_world(Replica& replica);

}  // namespace mayfly::detail
