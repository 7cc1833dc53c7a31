#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "protocol/client_replica.h"
#include "typed_memory_budget.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// Applies one connection's ChangeSets to the typed world: values change at once, and reactive components are queued
/// for the next frame.
class ChangeApplier {
 public:
  /// `own_model` is this build's schema. A replay is not live, and acknowledges a handover only when the recorded
  /// client did.
  ChangeApplier(World& world, ClientReplica& replica, std::shared_ptr<const SchemaModel> own_model, bool is_live);

  /// It fails if a value does not decode or the world would take too much memory.
  Result<> apply(const ChangeSet& changes);

  /// Whether so much is queued that later ticks should wait for the next frame.
  [[nodiscard]] bool is_frame_full() const;
  /// Call it when what is queued is about to be published.
  void begin_frame();

 private:
  void add_entities(const ChangeSet& changes);
  /// The predicted entity that each of the tick's entities takes over, by id.
  [[nodiscard]] std::map<std::uint64_t, Entity> match_predicted_spawns(const ChangeSet& changes) const;
  [[nodiscard]] bool apply_table(const ChangeSet::TableDelta& delta);
  [[nodiscard]] bool apply_updates(const RowBatch& batch);
  [[nodiscard]] bool apply_authority(const ChangeSet& changes);
  [[nodiscard]] bool apply_messages(const ChangeSet& changes);

  World& world_;
  Replicator& replicator_;
  Projection& projection_;
  Replica& rows_;
  TypedMemoryBudget budget_;
  bool is_live_;
  std::uint64_t frame_updates_ = 0;

  // One row's changed leaves. They are members so that a steady-state tick allocates nothing.
  std::vector<std::uint32_t> columns_;
  std::vector<std::uint32_t> blobs_;
};

}  // namespace mayfly::detail
