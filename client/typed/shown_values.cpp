#include "shown_values.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "mayfly/teleport_rules.h"

namespace mayfly::detail {

ShownValues::ShownValues(Client& client, const ShownType& type, const Interpolator::Options& options,
                         bool delays_lifetime)
    : client_(client),
      world_(client.world()),
      projection_(WorldAccess::replicator(world_).projection()),
      clock_(client.server_clock()),
      type_(type),
      shown_(WorldAccess::registry(world_).pool(*type.interpolated)),
      codec_(world_, *type.state),
      interpolator_(clock_, codec_.blender(), options),
      teleports_(std::make_shared<RowTeleports>(options.teleports)),
      delays_lifetime_(delays_lifetime),
      scratch_(codec_.make()) {
  if (!std::isfinite(teleports_->farther_than) && !teleports_->when) return;
  if (!world_.has<TeleportRules>(world_.connection())) world_.add<TeleportRules>(world_.connection());
  world_.write<TeleportRules>(world_.connection()).by_component[type.state->id] = teleports_;
}

void* ShownValues::show(Entity entity) {
  if (!shown_.contains(entity))
    codec_.channel().construct(shown_.address(WorldAccess::registry(world_).attach(shown_, entity)));
  return shown_.value_of(entity);
}

void ShownValues::hide(Entity entity) {
  if (shown_.contains(entity)) WorldAccess::registry(world_).detach(shown_, entity);
}

ShownValues::Local ShownValues::find_local(Entity entity) const {
  if (const PredictedParts predicted(world_, entity, *type_.state); predicted.value != nullptr)
    return {predicted.smoothed, *predicted.teleported};
  return {type_.state->has_authority(world_, entity) ? type_.state->find(world_, entity) : nullptr};
}

bool ShownValues::is_shown(Entity entity) const {
  const Entry* entry = find(entity);
  return entry != nullptr && entry->is_shown;
}

bool ShownValues::is_teleport(const void* from, const void* to) {
  codec_.to_row(from, other_row_);
  codec_.to_row(to, row_);
  return teleports_->includes(codec_.blender(), other_row_.view(), row_.view());
}

std::uint64_t ShownValues::last_break(Entity entity) const {
  const Entry* entry = find(entity);
  return entry != nullptr ? entry->last_break : 0;
}

ShownValues::Entry* ShownValues::find(Entity entity) {
  const std::uint32_t index = entity.index < indices_.size() ? indices_[entity.index] : 0;
  return index != 0 && entries_[index - 1].entity == entity ? &entries_[index - 1] : nullptr;
}

ShownValues::Entry& ShownValues::insert(Entity entity, std::uint64_t tick, bool is_local) {
  if (entity.index >= indices_.size()) indices_.resize(entity.index + 1);
  // An entity that has been destroyed may have had the same index.
  if (indices_[entity.index] != 0) erase(indices_[entity.index] - 1);
  indices_[entity.index] = static_cast<std::uint32_t>(entries_.size() + 1);
  return entries_.emplace_back(Entry{entity, {tick, row_.view(), is_local}});
}

void ShownValues::erase(std::size_t index) {
  if (entries_[index].is_shown) hide(entries_[index].entity);
  indices_[entries_.back().entity.index] = static_cast<std::uint32_t>(index + 1);
  indices_[entries_[index].entity.index] = 0;
  std::swap(entries_[index], entries_.back());
  entries_.pop_back();
}

void ShownValues::clear() {
  while (!entries_.empty()) erase(entries_.size() - 1);
}

void ShownValues::observe(const ChangeSet& changes, const MustSnap& must_snap) {
  const ComponentType* component = changes.replica->model().find_component(type_.state->id);
  if (component == nullptr) return;
  for (const ChangeSet::TableDelta* delta : changes.tables) {
    if (delta->table != component->index) continue;
    observe_updates(changes, *delta, must_snap);
    for (const std::uint32_t place : delta->removed)
      observe_removal(projection_.entity_of({delta->table, place}), changes.tick);
    for (const std::uint32_t place : delta->added) observe_addition(changes, {delta->table, place});
  }
  // The server may have refused the last writes.
  for (const ChangeSet::AuthorityChange& change : changes.authority_changes) {
    if (change.row.table == component->index) observe_value(changes, change.row, 0, must_snap);
  }
  for (const ChangeSet::RemovedEntity& removed : changes.removed_entities)
    observe_removal(projection_.entity_with(removed.id), changes.tick);
}

void ShownValues::read(const ChangeSet& changes, RowRef row) {
  // The world has already decoded the same bytes.
  std::ignore = projection_.binding(row.table).load_all(changes.replica->view(row), scratch_.get());
  codec_.to_row(scratch_.get(), row_);
}

void ShownValues::observe_updates(const ChangeSet& changes, const ChangeSet::TableDelta& delta,
                                  const MustSnap& must_snap) {
  for (std::size_t batch = 0; batch < delta.updated.batch_count(); ++batch) {
    for (const std::uint32_t place : delta.updated.batch(batch).places) {
      const auto step =
          std::ranges::lower_bound(delta.longest_steps, place, {}, [](const auto& item) { return item.first; });
      const bool has_step = step != delta.longest_steps.end() && step->first == place;
      observe_value(changes, {delta.table, place}, has_step ? step->second : 0, must_snap);
    }
  }
}

void ShownValues::observe_value(const ChangeSet& changes, RowRef row, float longest_step, const MustSnap& must_snap) {
  Entry* entry = find(projection_.entity_of(row));
  const RowInfo& info = changes.replica->info(row);
  // After this client has released a row, its own last writes are still on their way back.
  if (entry == nullptr || entry->state.is_local || info.writer != PeerId::Server) return;
  read(changes, row);
  const double end = entry->state.track.end();
  interpolator_.receive(entry->state, changes.tick, row_.view(),
                        {info.interval.ticks, info.interval.is_merged, longest_step, changes.from_datagram,
                         must_snap && must_snap(entry->entity, changes.tick)});
  if (entry->state.track.teleports_after(end)) entry->last_break = changes.tick;
}

void ShownValues::observe_addition(const ChangeSet& changes, RowRef row) {
  const Entity entity = projection_.entity_of(row);
  Entry* entry = find(entity);
  // The initial state is shown at once, by start_missing().
  if (entry == nullptr && (!delays_lifetime_ || !client_.synchronized() || changes.synchronized)) return;
  read(changes, row);
  const auto tick = static_cast<double>(changes.tick);
  if (entry == nullptr) {
    entry = &insert(entity, changes.tick, /*is_local=*/false);
    entry->hidden_until = tick;
  } else if (entry->removed_at == never) {
    interpolator_.take_over(entry->state, changes.tick, row_.view(), frame_);
  } else if (entry->removed_at == -never) {
    entry->state = {changes.tick, row_.view(), /*is_local=*/false};
    entry->removed_at = never;
  } else {
    interpolator_.receive(entry->state, changes.tick, row_.view(), {.snaps = true});
    entry->hidden_from = std::exchange(entry->removed_at, never);
    entry->hidden_until = tick;
  }
  entry->last_break = changes.tick;
}

void ShownValues::observe_removal(Entity entity, std::uint64_t tick) {
  Entry* entry = find(entity);
  if (entry == nullptr || entry->removed_at != never) return;
  const bool is_delayed = delays_lifetime_ && !entry->state.is_local;
  entry->removed_at = is_delayed ? std::max(static_cast<double>(tick), entry->state.track.end()) : -never;
  entry->last_break = tick;
}

void ShownValues::begin_frame(Seconds dt) {
  frame_ = dt;
  for (std::size_t index = entries_.size(); index-- > 0;) {
    const Entry& entry = entries_[index];
    if (entry.removed_at == -never || !world_.exists(entry.entity)) {
      erase(index);
    } else if (entry.removed_at != never && !world_.alive(entry.entity)) {
      world_.add<KeepRemoved>(entry.entity);
    }
  }
  start_missing();
}

void ShownValues::start_missing() {
  type_.each_picked(world_, [this](Entity entity) {
    if (find(entity) == nullptr) start(entity);
  });
}

void ShownValues::start_if_picked(Entity entity) {
  if (type_.state->find(world_, entity) != nullptr && type_.passes(world_, entity)) start(entity);
}

void ShownValues::start(Entity entity) {
  const void* local = find_local(entity).value;
  codec_.to_row(local != nullptr ? local : type_.state->find(world_, entity), row_);
  insert(entity, client_.server_tick(), local != nullptr).is_shown = true;
  codec_.from_row(row_.view(), show(entity));
}

void ShownValues::take_local_values() {
  for (std::size_t index = entries_.size(); index-- > 0;) {
    Entry& entry = entries_[index];
    if (entry.removed_at != never) {
      if (!entry.is_shown && !type_.passes(world_, entry.entity)) erase(index);
      continue;
    }
    const void* value = world_.alive(entry.entity) ? type_.state->find(world_, entry.entity) : nullptr;
    if (value == nullptr || !type_.passes(world_, entry.entity)) {
      erase(index);
    } else if (const Local local = find_local(entry.entity); local.value != nullptr) {
      codec_.to_row(local.value, row_);
      interpolator_.set_local(entry.state, row_.view(), local.has_teleported);
      entry.hidden_until = -never;
    } else if (entry.state.is_local) {
      codec_.to_row(value, row_);
      interpolator_.set_remote(entry.state, client_.server_tick(), row_.view());
    }
  }
  start_missing();
}

void ShownValues::draw(Seconds dt, double alpha) {
  const double view = clock_.view_tick();
  for (std::size_t index = entries_.size(); index-- > 0;) {
    Entry& entry = entries_[index];
    if (view + entry.state.lead >= entry.removed_at || !world_.exists(entry.entity)) {
      erase(index);
    } else if (view < entry.hidden_from || view >= entry.hidden_until) {
      codec_.from_row(interpolator_.draw(entry.state, dt, alpha), show(entry.entity));
      entry.is_shown = true;
    } else if (std::exchange(entry.is_shown, false)) {
      hide(entry.entity);
    }
  }
}

}  // namespace mayfly::detail
