#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "channels.h"
#include "mayfly/ecs/registry.h"
#include "mayfly/reactive/components.h"
#include "mayfly/reactive/reactive_queue.h"
#include "protocol/replica.h"
#include "protocol/row_batch.h"
#include "schema/binding.h"

namespace mayfly::detail {

/// Keeps a world's typed entities in sync with a replica's rows, and posts the reactive components for each change.
///
/// Values change at once, and reactive components wait for Replicator::publish(). Rows of a component that this
/// build's schema lacks are ignored. A function returns false if a value does not decode.
class Projection {
 public:
  Projection(ReactiveQueues& queues, const Channels& channels);

  /// `is_source` is true on the server, whose world creates the rows and starts with authority over them.
  void bind(Replica& replica, bool is_source);
  void unbind();
  [[nodiscard]] Replica* replica() const { return replica_; }

  void set_tick(std::uint64_t tick) { tick_ = tick; }

  [[nodiscard]] std::uint64_t id_of(Entity entity) const { return entity.index < ids_.size() ? ids_[entity.index] : 0; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// Also finds a removed entity that is still readable.
  [[nodiscard]] Entity entity_with(std::uint64_t id) const;
  [[nodiscard]] Entity entity_of(RowRef row) const { return tables_[row.table].entities[row.place]; }
  /// The row behind a replicated value.
  [[nodiscard]] RowRef row_of(const Pool& pool, Entity entity) const;
  [[nodiscard]] std::uint32_t table_of(const Pool& pool) const;
  /// Null for a component that this build lacks.
  [[nodiscard]] SlotState* state_of(RowRef row) const;
  [[nodiscard]] const Binding& binding(std::uint32_t table) const { return *tables_[table].binding; }

  void reserve_entities(std::size_t more);
  /// `slot` is the entity's slot in the replica.
  Entity add_entity(std::uint64_t id, std::uint32_t slot) { return link_entity(registry_.create(), id, slot); }
  /// Like add_entity(), but under the handle of a local entity, which keeps only its local types.
  void take_over(Entity local, std::uint64_t id, std::uint32_t slot);
  /// Removes a local entity as a replicated one is, with EntityRemoved in the next frame.
  void remove_local_entity(Entity entity, RemovalReason reason);
  Entity add_entity(std::uint64_t id) { return add_entity(id, replica_->entities().at(id)); }
  void remove_entity(std::uint64_t id, std::span<const RowRef> rows, RemovalReason reason);
  /// Removes every replicated entity. It does not read the replica, which a rejected tick leaves partly updated.
  void remove_all(RemovalReason reason);
  /// Keeps an entity readable through the next frame, and then destroys it.
  void retire(Entity entity);

  [[nodiscard]] bool add_row(RowRef row);
  /// Links a new row to the value that game code has just added.
  void adopt_row(RowRef row, Entity entity);
  void remove_row(RowRef row);
  // For undoing a server's groups, and for restoring players. Only post_removal() posts reactive components.
  struct DetachedRow {
    RowRef row;
    SlotState state;
    std::shared_ptr<void> value;
  };
  /// The value is null for a component that this build lacks.
  DetachedRow detach_row(RowRef row);
  void reattach_row(const DetachedRow& detached);
  /// These two are only for entities added in this frame.
  void forget_entity(Entity entity);
  void change_id(Entity entity, std::uint64_t id);
  [[nodiscard]] Registry& registry() const { return registry_; }
  /// Completes a detach_row() by posting what remove_row() would have.
  void post_removal(const DetachedRow& detached);
  [[nodiscard]] void* value_of(RowRef row) const;

  [[nodiscard]] bool update_row(RowRef row, RowView values, Leaves leaves);
  /// A batch form of update_row() that reads the replica's values. The batch must have no blobs and no echoes.
  void update_rows(const RowBatch& batch);

  /// Marks as written each of the entity's replicated components over which this peer has authority.
  void note_writes(Entity entity);
  /// Sets `change` to the leaves in which the world's value differs from `base`.
  Result<> compare(RowRef row, RowView base, RowChange& change) const;
  /// Reads the world's value of a row, rounded. Leaves that this build lacks or cannot encode come from the replica.
  void read(RowRef row, Row& values) const;
  // For a server whose store has fields that its schema lacks: see plain_carriers.h.
  void load_unknown_fields(RowRef row, std::string_view bytes) const;
  [[nodiscard]] std::string unknown_fields(RowRef row) const;
  [[nodiscard]] bool may_have_unknown_fields(std::uint32_t table) const { return tables_[table].has_plain_carriers; }

  /// Does nothing for a component that this build or the server lacks.
  void round(std::uint32_t component, void* value) const;
  /// Updates the leaves in which the world's value differs from `values`, and keeps the others unrounded.
  [[nodiscard]] bool converge(RowRef row, RowView values);
  /// Replaces the world's value without posting an update, like a local write.
  [[nodiscard]] bool overwrite(RowRef row, RowView values);
  /// Makes the world's value exactly the replica's, for a peer that no longer writes it.
  [[nodiscard]] bool reset_to_replica(RowRef row);
  void set_authority(RowRef row, Authority authority);

  /// Posts ComponentAdded for new components that still exist. Call it just before the queues are published.
  void announce();
  /// Destroys the entities whose removal has been reported, except those with KeepRemoved.
  void destroy_removed_entities();

 private:
  struct BoundTable {
    ComponentChannel* channel = nullptr;
    std::optional<Binding> binding;
    /// By place.
    BulkVector<Entity> entities;

    std::size_t member_count = 0;
    const Pool* updates = nullptr;
    bool has_plain_carriers = false;
  };

  struct Arrival {
    ComponentChannel* channel;
    Entity entity;
  };

  Entity link_entity(Entity entity, std::uint64_t id, std::uint32_t slot);
  /// True if a live entity has the value for this place. Needed because `entities` keeps stale entries.
  [[nodiscard]] bool has_value(RowRef row) const;
  void post_removal(RowRef row);
  /// Fills in the ChangedFields of the updates for the `listed` rows.
  void mark_fields(const RowBatch& batch, std::uint64_t listed, void* updates) const;
  void note_removal(ComponentChannel* channel);

  Registry& registry_;
  const Channels& channels_;
  Replica* replica_ = nullptr;
  bool is_source_ = false;
  std::uint64_t tick_ = 0;

  std::vector<BoundTable> tables_;
  /// The entity index of each id.
  IdMap entities_;
  /// By the replica's slot.
  BulkVector<Entity> entities_by_slot_;
  /// By entity index.
  BulkVector<std::uint64_t> ids_;

  ValueQueue<EntityAdded> entities_added_;
  ValueQueue<EntityRemoved> entities_removed_;
  BulkVector<Arrival> arrivals_;
  std::vector<ComponentChannel*> channels_with_removals_;
  std::vector<Entity> retiring_;
  std::vector<Entity> retired_;
  RowChange difference_;
  std::array<Entity, RowBatch::capacity> batch_entities_;
  /// For each member, a bit for each row of a batch.
  std::vector<std::uint64_t> changed_rows_;
};

}  // namespace mayfly::detail
