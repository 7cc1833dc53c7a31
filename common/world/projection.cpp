#include "projection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "schema/plain_carriers.h"

namespace mayfly::detail {

Projection::Projection(ReactiveQueues& queues, const Channels& channels)
    : registry_(queues.registry()), channels_(channels), entities_added_(queues), entities_removed_(queues) {}

void Projection::bind(Replica& replica, bool is_source) {
  replica_ = &replica;
  is_source_ = is_source;
  for (const ComponentType& type : replica.model().components()) {
    BoundTable& table = tables_.emplace_back();
    table.channel = channels_.component(type.id);
    if (table.channel == nullptr) continue;
    table.member_count = table.binding.emplace(type, table.channel->table()).member_count();

    table.has_plain_carriers = has_plain_carriers(table.channel->table());
    table.updates = &table.channel->updates().pool();
  }
}

void Projection::unbind() {
  replica_ = nullptr;
  tables_.clear();
}

Entity Projection::entity_with(std::uint64_t id) const {
  const std::optional<std::uint32_t> index = entities_.find(id);
  return index ? registry_.entity_at(*index) : Entity{};
}

RowRef Projection::row_of(const Pool& pool, Entity entity) const { return {table_of(pool), pool.state(entity).place}; }

std::uint32_t Projection::table_of(const Pool& pool) const {
  return replica_->model().find_component(pool.tag())->index;
}

SlotState* Projection::state_of(RowRef row) const {
  const BoundTable& table = tables_[row.table];
  if (table.channel == nullptr) return nullptr;
  return &table.channel->pool().state(table.entities[row.place]);
}

void Projection::reserve_entities(std::size_t more) {
  if (more <= entities_.size()) return;
  entities_.reserve(entities_.size() + more);
  // A large world arrives over several ticks, and memory that is only reserved costs nothing.
  const std::size_t count = 2 * (entities_.size() + more);
  entities_by_slot_.reserve(count);
  ids_.reserve(count);
  arrivals_.reserve(2 * count);
  registry_.reserve(count);
}

void Projection::take_over(Entity local, std::uint64_t id, std::uint32_t slot) {
  for (const BoundTable& table : tables_) {
    if (table.channel != nullptr && table.channel->pool().contains(local))
      registry_.detach(table.channel->pool(), local);
  }
  link_entity(local, id, slot);
}

void Projection::remove_local_entity(Entity entity, RemovalReason reason) {
  entities_removed_.post(entity, {reason});
  retire(entity);
}

Entity Projection::link_entity(Entity entity, std::uint64_t id, std::uint32_t slot) {
  entities_.insert_or_assign(id, entity.index);

  set_item(entities_by_slot_, slot, entity);
  set_item(ids_, entity.index, id);
  entities_added_.post(entity, {});
  return entity;
}

void Projection::remove_entity(std::uint64_t id, std::span<const RowRef> rows, RemovalReason reason) {
  for (const RowRef row : rows) post_removal(row);
  const Entity entity = entity_with(id);
  entities_removed_.post(entity, {reason});
  retire(entity);
}

void Projection::remove_all(RemovalReason reason) {
  // Sort by id, since hash table order differs between platforms.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rows;
  for (std::uint32_t index = 0; index < tables_.size(); ++index) {
    const BoundTable& table = tables_[index];
    rows.clear();
    for (std::uint32_t place = 0; place < table.entities.size(); ++place) {
      if (has_value({index, place})) rows.emplace_back(id_of(table.entities[place]), place);
    }
    std::ranges::sort(rows);
    for (const auto& [id, place] : rows) post_removal(RowRef{index, place});
  }

  std::vector<std::uint64_t> ids;
  for (const auto& [id, index] : entities_.items()) {
    if (registry_.state(registry_.entity_at(index)) == EntityState::Alive) ids.push_back(id);
  }
  std::ranges::sort(ids);
  for (const std::uint64_t id : ids) remove_entity(id, {}, reason);
}

bool Projection::has_value(RowRef row) const {
  const Entity entity = tables_[row.table].entities[row.place];
  return registry_.state(entity) == EntityState::Alive && tables_[row.table].channel->pool().contains(entity) &&
         state_of(row)->replicated && state_of(row)->place == row.place;
}

void Projection::retire(Entity entity) {
  if (registry_.state(entity) != EntityState::Alive) return;
  registry_.retire(entity);
  retiring_.push_back(entity);
}

bool Projection::add_row(RowRef row) {
  const BoundTable& table = tables_[row.table];
  if (table.channel == nullptr) return true;
  Pool& pool = table.channel->pool();
  const Entity entity = entities_by_slot_[replica_->info(row).slot];
  void* value = pool.address(registry_.attach(pool, entity));
  table.channel->construct(value);
  adopt_row(row, entity);
  return binding(row.table).load_all(replica_->view(row), value);
}

void Projection::adopt_row(RowRef row, Entity entity) {
  BoundTable& table = tables_[row.table];
  set_item(table.entities, row.place, entity);
  *state_of(row) = {.place = row.place,
                    .authority = is_source_ ? Authority::Authoritative : Authority::NotAuthoritative,
                    .replicated = true};
  arrivals_.push_back({table.channel, entity});
}

void Projection::remove_row(RowRef row) {
  const BoundTable& table = tables_[row.table];
  if (table.channel == nullptr) return;
  post_removal(row);
  registry_.detach(table.channel->pool(), table.entities[row.place]);
  note_removal(table.channel);
}

void Projection::note_removal(ComponentChannel* channel) {
  if (std::ranges::count(channels_with_removals_, channel) == 0) channels_with_removals_.push_back(channel);
}

auto Projection::detach_row(RowRef row) -> DetachedRow {
  const BoundTable& table = tables_[row.table];
  if (table.channel == nullptr) return {row, {}, nullptr};
  DetachedRow detached{row, *state_of(row), table.channel->copy(value_of(row))};
  registry_.detach(table.channel->pool(), table.entities[row.place]);
  return detached;
}

void Projection::reattach_row(const DetachedRow& detached) {
  const BoundTable& table = tables_[detached.row.table];
  Pool& pool = table.channel->pool();
  void* value = pool.address(registry_.attach(pool, table.entities[detached.row.place]));
  table.channel->construct(value);
  table.channel->assign(value, detached.value.get());
  *state_of(detached.row) = detached.state;
}

void Projection::post_removal(const DetachedRow& detached) {
  const BoundTable& table = tables_[detached.row.table];
  note_removal(table.channel);
  if (!detached.state.announced) return;
  const Entity entity = table.entities[detached.row.place];
  if (detached.state.authority != Authority::NotAuthoritative)
    table.channel->post_authority(entity, Authority::NotAuthoritative);
  table.channel->post_removed(entity, detached.value.get());
}

// Reactive components already posted to the entity are dropped when the queues are published.
void Projection::forget_entity(Entity entity) {
  entities_.erase(std::exchange(ids_[entity.index], 0));
  registry_.destroy(entity);
}

void Projection::change_id(Entity entity, std::uint64_t id) {
  entities_.erase(std::exchange(ids_[entity.index], id));
  entities_.insert_or_assign(id, entity.index);
}

bool Projection::update_row(RowRef row, RowView values, Leaves leaves) {
  const BoundTable& table = tables_[row.table];
  if (!table.binding) return true;
  Pool& pool = table.channel->pool();
  const Entity entity = table.entities[row.place];
  void* const value = pool.value_of(entity);
  // A component that is not yet announced gets no updates: ComponentAdded shows its final value.
  const bool listed = pool.state(entity).announced && table.updates->fed();

  std::shared_ptr<void> before;
  if (listed && !leaves.blobs.empty() && table.binding->touches_map(leaves)) before = table.channel->copy(value);

  const ComponentGlue& glue = table.channel->glue();
  const bool has_lists = listed && glue.list_edits != nullptr && !leaves.blobs.empty();
  const std::vector<std::string> old_lists =
      has_lists ? table.binding->encode_lists(leaves, value) : std::vector<std::string>();
  changed_rows_.assign(table.member_count + 1, 0);
  const bool loaded = table.binding->load(values, leaves, value, changed_rows_.data());
  if (listed && std::ranges::count(changed_rows_, 1) != 0) {
    const void* const old_value = before ? before.get() : value;
    void* const update = table.channel->post_updates({1, &entity, &old_value, &value, changed_rows_.data(), tick_});
    if (glue.changed_fields != nullptr) table.binding->mark_fields(leaves, glue.changed_fields(update));
    if (has_lists) glue.list_edits(update) = table.binding->list_edits(leaves, old_lists, value);
  }
  return loaded;
}

void Projection::update_rows(const RowBatch& batch) {
  const BoundTable& table = tables_[batch.table];
  if (!table.binding) return;
  Pool& pool = table.channel->pool();
  const std::size_t count = batch.places.size();
  std::array<Entity, RowBatch::capacity>& entities = batch_entities_;
  std::array<void*, RowBatch::capacity> values;
  pool.find_all(batch.places, table.entities.data(), entities.data(), values.data());

  table.channel->updates().prefetch_room(count);

  Table& rows = replica_->table(batch.table);
  changed_rows_.assign(table.member_count + 1, 0);
  std::uint64_t listed = 0;
  for (std::size_t index = 0; index < batch.columns.leaves.size(); ++index) {
    const std::uint32_t column = batch.columns.leaves[index];
    const auto member =
        table.binding->load_column(column, rows.cells() + column, rows.stride(), batch.places, values.data());
    if (!member) continue;
    changed_rows_[*member] |= batch.columns.masks[index];
    listed |= batch.columns.masks[index];
  }
  for (std::size_t row = 0; table.binding->has_carried_leaves() && row < count; ++row)
    table.binding->load_carried_leaves(rows.view(batch.places[row]), values[row]);
  if (!table.updates->fed()) return;
  // A component that is not yet announced gets no updates: ComponentAdded shows its final value.
  for (std::size_t row = 0; row < count && !arrivals_.empty(); ++row) {
    if (!pool.state(entities[row]).announced) listed &= ~(std::uint64_t{1} << row);
  }
  void* const updates =
      table.channel->post_updates({listed, entities.data(), values.data(), values.data(), changed_rows_.data(), tick_});
  if (table.channel->glue().changed_fields != nullptr && listed != 0) mark_fields(batch, listed, updates);
}

void Projection::mark_fields(const RowBatch& batch, std::uint64_t listed, void* updates) const {
  const BoundTable& table = tables_[batch.table];
  const ComponentGlue& glue = table.channel->glue();
  auto* const first = reinterpret_cast<std::byte*>(glue.changed_fields(updates));
  for (std::size_t index = 0; index < batch.columns.leaves.size(); ++index) {
    const std::optional<std::uint32_t> bit = table.binding->field_bit(batch.columns.leaves[index]);
    if (!bit) continue;
    std::byte* fields = first;
    for (std::uint64_t rest = listed; rest != 0; rest &= rest - 1, fields += glue.update->size) {
      const std::uint64_t has_changed = batch.columns.masks[index] >> std::countr_zero(rest) & 1U;
      reinterpret_cast<std::uint64_t*>(fields)[*bit / 64] |= has_changed << *bit % 64;
    }
  }
}

void Projection::note_writes(Entity entity) {
  for (const RowRef row : replica_->rows_of(id_of(entity))) {
    SlotState* state = state_of(row);
    if (state != nullptr && state->authority != Authority::NotAuthoritative)
      tables_[row.table].channel->pool().note_write(entity, *state);
  }
}

Result<> Projection::compare(RowRef row, RowView base, RowChange& change) const {
  return binding(row.table).compare(value_of(row), base, change);
}

void Projection::read(RowRef row, Row& values) const {
  values.assign(replica_->view(row));
  if (!tables_[row.table].binding) return;
  RowChange change;
  std::ignore = compare(row, values.view(), change);
  for (const std::uint32_t column : change.columns) values.columns[column] = change.values.columns[column];
  for (const std::uint32_t blob : change.blobs) values.blobs[blob] = change.values.blobs[blob];
}

void Projection::load_unknown_fields(RowRef row, std::string_view bytes) const {
  if (may_have_unknown_fields(row.table))
    load_plain_carriers(tables_[row.table].channel->table(), bytes, value_of(row));
}

std::string Projection::unknown_fields(RowRef row) const {
  std::string bytes;
  if (may_have_unknown_fields(row.table))
    encode_plain_carriers(tables_[row.table].channel->table(), value_of(row), bytes);
  return bytes;
}

void Projection::round(std::uint32_t component, void* value) const {
  const ComponentType* type = replica_ != nullptr ? replica_->model().find_component(component) : nullptr;
  if (type != nullptr && tables_[type->index].binding) binding(type->index).round(value);
}

bool Projection::converge(RowRef row, RowView values) {
  if (!tables_[row.table].binding) return true;
  if (!compare(row, values, difference_)) {
    // A value that cannot be encoded cannot be compared either, so replace all of it.
    if (!binding(row.table).load_all(values, value_of(row))) return false;
  }
  return update_row(row, values, difference_.leaves());
}

bool Projection::overwrite(RowRef row, RowView values) {
  return !tables_[row.table].binding || binding(row.table).load_all(values, value_of(row));
}

bool Projection::reset_to_replica(RowRef row) {
  return converge(row, replica_->view(row)) && overwrite(row, replica_->view(row));
}

void Projection::set_authority(RowRef row, Authority authority) {
  SlotState* state = state_of(row);
  if (state == nullptr || state->authority == authority) return;
  state->authority = authority;
  state->handover_delayed = false;
  // On the server, announce() posts the final authority of a new component.
  if (is_source_ && !state->announced) return;
  const BoundTable& table = tables_[row.table];
  table.channel->post_authority(table.entities[row.place], authority);
}

void Projection::announce() {
  for (ComponentChannel* channel : channels_with_removals_) {
    // Drop updates to a component that has since been removed or replaced.
    channel->updates().withdraw_if(
        [&pool = channel->pool()](Entity entity) { return !pool.contains(entity) || !pool.state(entity).announced; });
  }
  channels_with_removals_.clear();

  for (const auto [channel, entity] : arrivals_) {
    Pool::Entry* const entry = channel->pool().find(entity);
    if (entry == nullptr || entry->state.announced || registry_.state(entity) != EntityState::Alive) continue;
    SlotState& state = entry->state;
    state.announced = true;
    channel->post_added(entity);
    if (is_source_ && state.authority != Authority::NotAuthoritative) channel->post_authority(entity, state.authority);
  }
  arrivals_.clear();
  retired_.swap(retiring_);
}

void Projection::destroy_removed_entities() {
  if (retired_.empty()) return;
  Pool& kept = registry_.pool<KeepRemoved>();
  kept.build_index();
  for (const Entity entity : retired_) {
    if (kept.contains(entity)) {
      retiring_.push_back(entity);
      continue;
    }
    if (const std::uint64_t id = id_of(entity); id != 0) {
      ids_[entity.index] = 0;
      if (entity_with(id) == entity) entities_.erase(id);
    }
    registry_.destroy(entity);
  }
  retired_.clear();
}

void* Projection::value_of(RowRef row) const {
  const BoundTable& table = tables_[row.table];
  return table.channel->pool().value_of(table.entities[row.place]);
}

void Projection::post_removal(RowRef row) {
  const SlotState* state = state_of(row);
  if (state == nullptr) return;
  set_authority(row, Authority::NotAuthoritative);
  const BoundTable& table = tables_[row.table];
  if (state->announced) table.channel->post_removed(table.entities[row.place], value_of(row));
}

}  // namespace mayfly::detail
