#include "spatial_grid.h"

#include <limits>

namespace mayfly::detail {
namespace {

/// The x of a lane with no member.
constexpr float far_away = std::numeric_limits<float>::infinity();

}  // namespace

bool SpatialGrid::Range::contains(Coordinates at) const {
  return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z && at.z <= high.z;
}

SpatialGrid::Coordinates SpatialGrid::cell_of(const Point& point) const {
  const auto along = [this](double coordinate) {
    // Shifted to be non-negative, so that the conversion rounds down.
    const double cell = std::clamp<double>(coordinate * cells_per_unit_, -outermost, outermost);
    return static_cast<std::int32_t>(cell + outermost) - outermost;
  };
  return {along(point.x), along(point.y), along(point.z)};
}

SpatialGrid::Range SpatialGrid::range_of(const Region& shape, const Point& center) const {
  const auto corner = [&](double sign) {
    const auto along = [&](double middle, double reach) {
      // Padded, since members are rounded to floats. If the square of `reach` overflows, the shape contains everything.
      const double edge = middle + sign * (reach + longest_step() * 1.001 + (reach + std::abs(middle)) * 1e-6);
      return std::isnan(edge) || std::isinf(reach * reach) ? sign * std::numeric_limits<double>::infinity() : edge;
    };
    return cell_of(
        {along(center.x, shape.reach().x), along(center.y, shape.reach().y), along(center.z, shape.reach().z)});
  };
  return {corner(-1), corner(1)};
}

// A Z-order curve over x and z.
std::uint64_t SpatialGrid::order_of(const Point& point) const {
  if (!is_somewhere(point)) return 0;
  const auto spread = [](std::int32_t coordinate) {
    std::uint64_t bits = static_cast<std::uint64_t>(coordinate) + outermost;
    bits = (bits | bits << 16U) & 0x0000FFFF0000FFFFU;
    bits = (bits | bits << 8U) & 0x00FF00FF00FF00FFU;
    bits = (bits | bits << 4U) & 0x0F0F0F0F0F0F0F0FU;
    bits = (bits | bits << 2U) & 0x3333333333333333U;
    return (bits | bits << 1U) & 0x5555555555555555U;
  };
  const Coordinates at = cell_of(point);
  return spread(at.x) << 1U | spread(at.z);
}

void SpatialGrid::insert(std::uint32_t place, const Point& position, double move) {
  if (!is_somewhere(position)) return;
  const std::uint32_t cell_index = cell_at(position);
  Cell& cell = change(cell_index);
  const std::uint32_t index = cell.member_count++ % MemberBlock::size;
  if (index == 0) {
    if (free_blocks_.empty()) {
      free_blocks_.push_back(static_cast<std::uint32_t>(blocks_.size()));
      blocks_.resize(blocks_.size() + 1, {});
      places_.resize(blocks_.size() * MemberBlock::size, none);
      blocks_.back().x.fill(far_away);
    }
    cell.blocks.push_back(free_blocks_.back());
    free_blocks_.pop_back();
  }
  MemberBlock& block = blocks_[cell.blocks.back()];
  block.x[index] = static_cast<float>(position.x);
  block.y[index] = static_cast<float>(position.y);
  block.z[index] = static_cast<float>(position.z);
  block.move[index] = static_cast<float>(move);
  entries_[place] = {cell_index, cell.blocks.back() * MemberBlock::size + index};
  places_[entries_[place].lane] = place;
}

void SpatialGrid::erase(std::uint32_t place) {
  const auto [cell_index, lane] = entries_[place];
  if (cell_index == none) return;
  Cell& cell = change(cell_index);
  const std::uint32_t last = --cell.member_count % MemberBlock::size;
  MemberBlock& from = blocks_[cell.blocks.back()];
  MemberBlock& to = blocks_[lane / MemberBlock::size];
  for (const auto list : {&MemberBlock::x, &MemberBlock::y, &MemberBlock::z, &MemberBlock::move})
    (to.*list)[lane % MemberBlock::size] = (from.*list)[last];
  places_[lane] = place_at(cell.blocks.back(), last);
  entries_[places_[lane]].lane = lane;
  entries_[place] = {none, 0};
  from.x[last] = far_away;
  places_[cell.blocks.back() * MemberBlock::size + last] = none;
  if (last != 0) return;
  free_blocks_.push_back(cell.blocks.back());
  cell.blocks.pop_back();
}

void SpatialGrid::add_jump(const Point& point, const Jump& jump) {
  if (is_somewhere(point)) change(cell_at(point)).jumps.push_back(jump);
}

void SpatialGrid::end_tick() {
  const auto free_before = std::ssize(free_cells_);
  for (const std::uint32_t index : changed_cells_) {
    Cell& cell = cells_[index];
    cell.has_changed = false;
    cell.jumps.clear();
    if (cell.member_count != 0) continue;
    cells_by_key_.erase(key_of(cell.at));
    if (--layers_[cell.at.y] == 0) layers_.erase(cell.at.y);
    cell = {};
    free_cells_.push_back(index);
  }
  changed_cells_.clear();
  // So that what is sent does not depend on which thread reached a cell first.
  std::sort(free_cells_.begin() + free_before, free_cells_.end());
}

std::uint32_t SpatialGrid::cell_at(const Point& point) {
  const Coordinates at = cell_of(point);
  const auto [found, is_new] = cells_by_key_.try_emplace(key_of(at));
  if (!is_new) return found->second;
  if (free_cells_.empty()) {
    free_cells_.push_back(static_cast<std::uint32_t>(cells_.size()));
    cells_.emplace_back();
  }
  Cell& cell = cells_[found.value() = free_cells_.back()];
  free_cells_.pop_back();
  cell.at = at;
  const auto corner = [&](int offset) {
    return to_floats({(at.x + offset) * cell_size_, (at.y + offset) * cell_size_, (at.z + offset) * cell_size_});
  };
  cell.low = corner(0);
  cell.high = corner(1);
  ++layers_[at.y];
  return found->second;
}

}  // namespace mayfly::detail
