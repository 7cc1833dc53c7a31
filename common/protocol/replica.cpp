#include "replica.h"
#include "mayfly/core/prefetch.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

void Table::occupy(std::uint32_t place, const RowInfo& info) {
  if (place >= infos_.size()) grow(place + 1);
  infos_[place] = info;
  occupied_[place] = 1;
  ++row_count_;
}

void Table::grow(std::size_t place_count) {
  if (place_count <= infos_.size()) return;
  // A large world arrives over several ticks, and memory that is only reserved costs nothing.
  if (place_count > infos_.capacity()) {
    infos_.reserve(2 * place_count);
    cells_.reserve(2 * place_count * stride());
    blobs_.reserve(2 * place_count * blob_count_);
  }
  infos_.resize(place_count, {});
  occupied_.resize(place_count);
  cells_.resize(place_count * stride(), 0);
  blobs_.resize(place_count * blob_count_);
}

void Table::vacate(std::uint32_t place) {
  infos_[place] = {};
  occupied_[place] = 0;
  --row_count_;
  std::ranges::fill(columns(place), 0);
  std::ranges::fill(steps(place), 0);
  for (std::string& blob : blobs(place)) std::string().swap(blob);
}

Replica::Replica(std::shared_ptr<const SchemaModel> model) : model_(std::move(model)) {
  for (const ComponentType& type : model_->components()) tables_.emplace_back(type);
}

std::optional<RowRef> Replica::find(std::uint64_t entity, std::uint32_t component_id) const {
  const std::optional<std::uint32_t> slot = slot_of(entity);
  return slot ? find_in_slot(*slot, component_id) : std::nullopt;
}

std::optional<RowRef> Replica::find_in_slot(std::uint32_t slot, std::uint32_t component_id) const {
  for (const RowRef row : records_[slot].rows) {
    if (type(row).id == component_id) return row;
  }
  return std::nullopt;
}

void Replica::prefetch_entities(std::span<const std::uint32_t> slots) const {
  for (const std::uint32_t slot : slots) prefetch(&records_[slot]);
  for (const std::uint32_t slot : slots) {
    for (const auto [index, place] : records_[slot].rows) {
      const Table& table = tables_[index];
      prefetch(&table.info(place));
      prefetch(table.view(place).columns.data());
      prefetch(table.view(place).blobs.data());
    }
  }
}

void Replica::reserve_entities(std::size_t more) {
  if (more <= entities_.size()) return;
  entities_.reserve(entities_.size() + more);
  records_.reserve(2 * (entities_.size() + more));
}

bool Replica::add_entity(std::uint64_t entity) {
  const std::uint32_t slot = next_slot();
  if (entity == 0 || !entities_.insert(entity, slot)) return false;
  if (free_slots_.empty()) {
    records_.emplace_back();
  } else {
    free_slots_.pop_back();
  }
  records_[slot].id = entity;
  return true;
}

bool Replica::add_row(std::uint64_t entity, RowRef row) {
  // Rows usually arrive in entity order, so try the next and the last slot before the hash table.
  const auto is_at = [&](std::uint32_t slot) {
    return slot < slot_count() && records_[slot].id == entity && entity != 0 && !records_[slot].detached;
  };
  const std::optional<std::uint32_t> slot = is_at(last_slot_ + 1) ? last_slot_ + 1
                                            : is_at(last_slot_)   ? last_slot_
                                                                  : slot_of(entity);
  if (!slot || tables_[row.table].occupied(row.place)) return false;
  RowList& rows = records_[last_slot_ = *slot].rows;
  if (std::ranges::find(rows, row.table, &RowRef::table) != rows.end()) return false;

  rows.push_back(row);
  tables_[row.table].occupy(row.place, {.entity = entity, .slot = *slot});
  return true;
}

void Replica::change_id(std::uint32_t slot, std::uint64_t entity) {
  entities_.erase(std::exchange(records_[slot].id, entity));
  entities_.insert(entity, slot);
}

void Replica::detach_row(RowRef row) { records_[info(row).slot].rows.erase(row); }

std::uint32_t Replica::detach_entity(std::uint64_t entity) {
  const std::uint32_t slot = entities_.at(entity);
  entities_.erase(entity);
  records_[slot].detached = true;
  return slot;
}

void Replica::vacate_slot(std::uint32_t slot) {
  EntityRecord& record = records_[slot];
  for (const RowRef row : record.rows) vacate(row);
  record.rows.clear();
  record.id = 0;
  record.detached = false;
  record.owner = 0;
  free_slots_.push_back(slot);
}

}  // namespace mayfly::detail
