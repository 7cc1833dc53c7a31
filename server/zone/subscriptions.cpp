#include "subscriptions.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

/// Bounds the whole entities that one tick sends to a server that has just asked for many.
constexpr std::size_t max_reviews_in_tick = 5000;

bool is_in_any(const auto& boxes, const Cell& cell) {
  return std::ranges::any_of(boxes, [&cell](const CellBox& box) { return box.contains(cell); });
}

}  // namespace

void Subscriptions::apply(ServerId server, const zone::Wants& wants) {
  subscribers_[server].version = wants.version();
  std::vector<CellBox> changed_boxes;
  for (const zone::Want& want : wants.removed()) change(server, Want::from_message(want), false, changed_boxes);
  for (const zone::Want& want : wants.added()) change(server, Want::from_message(want), true, changed_boxes);
  review_cells(server, changed_boxes);
}

void Subscriptions::change(ServerId server, const Want& want, bool is_added, std::vector<CellBox>& changed_boxes) {
  if (want.kind == zone::Want::CELLS) {
    std::set<CellBox>& boxes = subscribers_[server].boxes;
    is_added ? void(boxes.insert(want.box)) : void(boxes.erase(want.box));
    return changed_boxes.push_back(want.box);
  }
  is_added ? void(by_want_[want].insert(server)) : void(by_want_[want].erase(server));
  if (by_want_[want].empty()) by_want_.erase(want);
  if (want.kind != zone::Want::ENTITY) return review_all();
  if (const std::optional<std::uint32_t> slot = context_.replica.slot_of(want.id)) changed_.insert(*slot);
}

void Subscriptions::review_cells(ServerId server, const std::vector<CellBox>& changed_boxes) {
  if (changed_boxes.empty()) return;
  for (auto& [cell, occupied] : cells_) {
    if (!is_in_any(changed_boxes, cell)) continue;
    const bool has_changed = is_in_any(subscribers_[server].boxes, cell) ? occupied.subscribers.insert(server).second
                                                                         : occupied.subscribers.erase(server) != 0;
    if (has_changed) changed_.insert(occupied.slots.begin(), occupied.slots.end());
  }
}

void Subscriptions::forget(ServerId server) {
  subscribers_.erase(server);
  for (auto& [want, servers] : by_want_) servers.erase(server);
  std::erase_if(by_want_, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [cell, occupied] : cells_) occupied.subscribers.erase(server);
}

std::optional<std::uint64_t> Subscriptions::met_version_of(ServerId server) const {
  const auto found = subscribers_.find(server);
  return found != subscribers_.end() && changed_.empty() ? std::optional(found->second.version) : std::nullopt;
}

std::vector<std::uint32_t> Subscriptions::follow_entities() {
  Journal& journal = context_.journal;
  const Locator& locator = context_.locator;
  std::vector<std::uint32_t> slots;
  for (const std::uint32_t slot : journal.touched()) {
    if (!context_.owns(slot)) continue;
    place(slot, context_.grid.cell_of(locator.of_slot(slot)));
    slots.push_back(slot);
  }
  const Table& positions = context_.replica.table(locator.table());
  const TableJournal& moves = journal.table(locator.table());
  for (const WrittenRow row : moves.written) {
    // Most stay in their cell, which this finds without a cache miss for the entity.
    const auto may_cross = [&, now = positions.view(row.place).columns](std::uint32_t axis) {
      const std::int64_t before = moves.old_columns[row.offset + axis];
      return before != now[axis] &&
             context_.grid.may_cross(locator.coordinate_of(before), locator.coordinate_of(now[axis]));
    };
    if (!may_cross(0) && !may_cross(1) && !may_cross(2)) continue;
    const std::uint32_t slot = positions.info(row.place).slot;
    if (!context_.owns(slot) || journal.is_touched(slot)) continue;
    if (place(slot, context_.grid.cell_of(locator.at_place(row.place)))) slots.push_back(slot);
  }
  return slots;
}

bool Subscriptions::place(std::uint32_t slot, const std::optional<Cell>& cell) {
  const std::optional<Cell> before = std::exchange(context_.entity(slot).cell, cell);
  if (before == cell) return false;
  if (before) {
    const auto old = cells_.find(*before);
    old->second.slots.erase(slot);
    if (old->second.slots.empty()) cells_.erase(old);
  }
  if (!cell) return true;
  const auto [entry, is_new] = cells_.try_emplace(*cell);
  entry->second.slots.insert(slot);
  for (const auto& [server, subscriber] : subscribers_) {
    if (is_new && is_in_any(subscriber.boxes, *cell)) entry->second.subscribers.insert(server);
  }
  return true;
}

void Subscriptions::review_all() {
  for (std::uint32_t slot = 0; slot < context_.replica.slot_count(); ++slot) {
    if (context_.owns(slot)) changed_.insert(changed_.end(), slot);
  }
}

void Subscriptions::take_changed(std::vector<std::uint32_t>& slots) {
  auto next = changed_.lower_bound(cursor_);
  for (std::size_t count = 0; count < max_reviews_in_tick && !changed_.empty(); ++count) {
    if (next == changed_.end()) next = changed_.begin();
    cursor_ = *next;
    if (context_.owns(cursor_)) slots.push_back(cursor_);
    next = changed_.erase(next);
  }
}

void Subscriptions::list_subscribers(std::uint32_t slot, std::vector<ServerId>& servers) {
  const ZoneEntity& entity = context_.entity(slot);
  const auto add = [&servers](const std::set<ServerId>& more) {
    servers.insert(servers.end(), more.begin(), more.end());
  };
  if (entity.cell) add(cells_.at(*entity.cell).subscribers);
  if (by_want_.empty()) return;
  const auto add_for = [&](const Want& want) {
    if (const auto found = by_want_.find(want); found != by_want_.end()) add(found->second);
  };
  add_for(Want::everything());
  add_for(Want::entity(entity.id));
  for (const RowRef row : context_.replica.record(slot).rows) add_for(Want::component(context_.replica.type(row).id));
}

CellLoads Subscriptions::loads() const {
  CellLoads loads;
  for (const auto& [cell, occupied] : cells_) loads.emplace_hint(loads.end(), cell, occupied.slots.size());
  return loads;
}

}  // namespace mayfly::detail
