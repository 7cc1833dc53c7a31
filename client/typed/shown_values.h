#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "mayfly/interpolation/world_interpolator.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// Keeps Interpolated<T> of one component up to date.
class ShownValues {
 public:
  /// Whether an entity's change in a tick must snap.
  using MustSnap = std::function<bool(Entity entity, std::uint64_t tick)>;

  /// A value that this client writes or predicts.
  struct Local {
    /// Null for a remote value.
    const void* value = nullptr;
    /// Set for a predicted one.
    std::optional<bool> has_teleported{};
  };

  ShownValues(Client& client, const ShownType& type, const Interpolator::Options& options, bool delays_lifetime);

  /// Adds Interpolated<T> if it is missing, and returns its value. The entity must exist.
  void* show(Entity entity);
  void hide(Entity entity);
  [[nodiscard]] Local find_local(Entity entity) const;
  [[nodiscard]] bool is_shown(Entity entity) const;
  [[nodiscard]] bool is_teleport(const void* from, const void* to);
  /// The tick of the entity's latest addition, removal or teleport; 0 if there is none.
  [[nodiscard]] std::uint64_t last_break(Entity entity) const;

  void observe(const ChangeSet& changes, const MustSnap& must_snap);
  /// Shows a new entity at once, from its present value.
  void start_if_picked(Entity entity);
  void begin_frame(Seconds dt);
  void take_local_values();
  void draw(Seconds dt, double alpha);
  void clear();

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  struct Entry {
    Entity entity;
    Interpolator::State state;
    /// The value is not shown in this interval of view ticks, nor from `removed_at` on.
    double hidden_from = -never;
    double hidden_until = -never;
    double removed_at = never;
    std::uint64_t last_break = 0;
    bool is_shown = false;
  };

  [[nodiscard]] Entry* find(Entity entity);
  [[nodiscard]] const Entry* find(Entity entity) const { return const_cast<ShownValues*>(this)->find(entity); }
  Entry& insert(Entity entity, std::uint64_t tick, bool is_local);
  /// Also removes Interpolated<T>. The last entry takes this one's place.
  void erase(std::size_t index);
  void start_missing();
  void start(Entity entity);

  /// Reads a replica's row into `row_`.
  void read(const ChangeSet& changes, RowRef row);
  void observe_updates(const ChangeSet& changes, const ChangeSet::TableDelta& delta, const MustSnap& must_snap);
  void observe_value(const ChangeSet& changes, RowRef row, float longest_step, const MustSnap& must_snap);
  void observe_addition(const ChangeSet& changes, RowRef row);
  void observe_removal(Entity entity, std::uint64_t tick);

  Client& client_;
  World& world_;
  Projection& projection_;
  const ServerClock& clock_;
  ShownType type_;
  Pool& shown_;
  StateCodec codec_;
  Interpolator interpolator_;
  /// Prediction follows the same rule.
  std::shared_ptr<const RowTeleports> teleports_;
  bool delays_lifetime_;
  Seconds frame_{};

  std::vector<Entry> entries_;
  /// By entity index: 1 more than its index in `entries_`, or 0.
  std::vector<std::uint32_t> indices_;
  std::shared_ptr<void> scratch_;
  Row row_;
  Row other_row_;
};

}  // namespace mayfly::detail
