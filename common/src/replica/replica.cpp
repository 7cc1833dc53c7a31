#include "replica/replica.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

void Table::occupy(std::uint32_t place, std::uint64_t entity) {
  if (place >= infos_.size()) {
    infos_.resize(place + 1);
    cells_.resize(infos_.size() * column_count_ * 2);
    blobs_.resize(infos_.size() * blob_count_);
  }
  infos_[place].entity = entity;
}

void Table::vacate(std::uint32_t place) {
  infos_[place] = {};
  std::ranges::fill(columns(place), 0);
  std::ranges::fill(steps(place), 0);
  for (std::string& blob : blobs(place)) std::string().swap(blob);
}

Replica::Replica(std::shared_ptr<const SchemaModel> model) : model_(std::move(model)) {
  for (const ComponentType& type : model_->components()) tables_.emplace_back(type);
}

std::optional<RowRef> Replica::find(std::uint64_t entity, std::uint32_t component_id) const {
  const auto found = entities_.find(entity);
  if (found == entities_.end()) return std::nullopt;
  for (const RowRef row : found->second) {
    if (type(row).id == component_id) return row;
  }
  return std::nullopt;
}

void Replica::reserve_entities(std::size_t more) {
  if (more > entities_.size()) entities_.reserve(entities_.size() + more);
}

bool Replica::add_entity(std::uint64_t entity) { return entity != 0 && entities_.try_emplace(entity).second; }

bool Replica::add_row(std::uint64_t entity, RowRef row) {
  constexpr std::size_t usual_row_count = 3;
  const auto found = entities_.find(entity);
  if (found == entities_.end() || tables_[row.table].occupied(row.place)) return false;
  std::vector<RowRef>& rows = found->second;
  if (std::ranges::find(rows, row.table, &RowRef::table) != rows.end()) return false;
  rows.reserve(usual_row_count);
  rows.push_back(row);
  tables_[row.table].occupy(row.place, entity);
  return true;
}

void Replica::detach_row(RowRef row) { std::erase(entities_.at(info(row).entity), row); }

std::vector<RowRef> Replica::detach_entity(std::uint64_t entity) {
  return std::move(entities_.extract(entity).mapped());
}

}  // namespace mayfly::detail
