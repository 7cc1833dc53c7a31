#include "authority_balancer.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/printable.h"

namespace mayfly::detail {

bool AuthorityBalancer::assign(RowRef row, PeerId peer, TimePoint now) {
  const auto member = peer_table_.find(peer);
  if (member != peer_table_.end() && !access_control_.may_write(*member->second, row)) return false;

  const std::uint32_t slot = journal_.replica().info(row).slot;
  const ComponentAccess* rules = access_control_.rules_for(slot, journal_.replica().type(row).id);
  // Review first, or a pending change of the write rule would discard the new assignment.
  review(slot, now);
  if (rules == nullptr || !rules->write) {
    authorities_.assign(row, can_hold(peer, row) ? peer : PeerId::Server, now);
    return true;
  }
  RuledEntity& ruled = ruled_[slot];
  ruled.access = access_control_.access_of(slot);
  ruled.chosen[row] = peer;
  review(slot, now);
  return true;
}

void AuthorityBalancer::review_touched(TimePoint now) {
  const Journal::Stamp since = std::exchange(reviewed_, journal_.stamp());
  if (access_control_.empty() && ruled_.empty()) return;
  // A review touches only the entity under review, so the list does not grow during the loop.
  for (const std::uint32_t slot : journal_.touched()) {
    if (journal_.stamp_of(slot) > since) review(slot, now);
  }
  reviewed_ = journal_.stamp();
}

void AuthorityBalancer::review_peer(PeerId peer, TimePoint now) {
  review_touched(now);
  to_move_[peer].merge(pools_.reconsider(peer));
  if (peer_table_.contains(peer) && peer_table_.at(peer)->is_worker()) {
    for (const auto& [key, slot] : pools_.without_peers())
      warn_if_unreadable(ruled_.at(slot).groups.at(key), *peer_table_.at(peer));
  }
  std::set<std::uint32_t> slots;
  if (!peer_table_.contains(peer) || !peer_table_.at(peer)->available())
    slots = std::move(to_move_.extract(peer).mapped());
  for (const RowRef row : authorities_.rows_of(peer)) slots.insert(journal_.replica().info(row).slot);
  for (const RowRef row : authorities_.rows_handed_to(peer)) slots.insert(journal_.replica().info(row).slot);
  for (const std::uint32_t slot : slots) review(slot, now);
}

// A grant sends its entity to the client at once, so moving a large share in one tick would defeat the pacing of a
// join.
void AuthorityBalancer::continue_rebalancing(TimePoint now) {
  std::size_t moves_left = 500;
  std::erase_if(to_move_, [](const auto& moves) { return moves.second.empty(); });
  for (auto& [peer, slots] : to_move_) {
    if (peer_table_.at(peer)->is_behind()) continue;
    // Each peer gets at least one, so that a player does not wait for its avatar while a worker takes its share.
    do {
      review(slots.extract(slots.begin()).value(), now);
      moves_left -= moves_left != 0 ? 1 : 0;
    } while (!slots.empty() && moves_left != 0);
  }
}

void AuthorityBalancer::review(std::uint32_t slot, TimePoint now) {
  const EntityRecord& record = journal_.replica().record(slot);
  if (record.owner != 0) return forget(slot);
  const std::shared_ptr<const Access>& access = access_control_.access_of(slot);
  if (access || ruled_.contains(slot)) {
    RuledEntity& ruled = ruled_[slot];
    if (const auto before = std::exchange(ruled.access, access); before != access)
      drop_outdated_choices(ruled, before.get());
    std::erase_if(ruled.chosen, [this](const auto& choice) {
      return !journal_.is_there(choice.first) || !can_hold(choice.second, choice.first);
    });
    regroup(slot, ruled, now);
    for (const auto& [row, peer] : ruled.chosen) authorities_.assign(row, peer, now);
    if (ruled.groups.empty() && ruled.chosen.empty()) ruled_.erase(slot);
  }
  if (record.detached) return;
  for (const RowRef row : record.rows) enforce(row, now);
}

bool AuthorityBalancer::is_chosen(RowRef row) const {
  const auto ruled = ruled_.find(journal_.replica().info(row).slot);
  return ruled != ruled_.end() && ruled->second.chosen.contains(row);
}

void AuthorityBalancer::restore_choice(RowRef row) {
  const RowInfo& info = journal_.replica().info(row);
  // A choice only overrides a write rule. Without one, nothing would replace it.
  const ComponentAccess* rules = access_control_.rules_for(info.slot, journal_.replica().type(row).id);
  if (rules == nullptr || !rules->write) return;
  RuledEntity& ruled = ruled_[info.slot];
  ruled.access = access_control_.access_of(info.slot);
  ruled.chosen[row] = info.writer;
}

void AuthorityBalancer::forget(std::uint32_t slot) {
  const auto ruled = ruled_.extract(slot);
  if (!ruled) return;
  for (const auto& [key, rows] : ruled.mapped().groups) {
    if (!key.empty()) pools_.remove(key, slot);
  }
}

void AuthorityBalancer::drop_outdated_choices(RuledEntity& ruled, const Access* before) const {
  std::erase_if(ruled.chosen, [&](const auto& choice) {
    const auto write_rule = [component = journal_.replica().type(choice.first).id](const Access* access) {
      const bool has_rules = access != nullptr && access->components.contains(component);
      return has_rules ? access->components.at(component).write : std::nullopt;
    };
    if (write_rule(before) == write_rule(ruled.access.get())) return false;
    // Load balancing takes over, and prefers the current writer.
    ruled.groups[{}].push_back(choice.first);
    return true;
  });
}

void AuthorityBalancer::warn_if_unreadable(const std::vector<RowRef>& rows, const RoomPeer& peer) {
  if (!peer.is_worker()) return;
  for (const RowRef row : rows) {
    const RowInfo& info = journal_.replica().info(row);
    const ComponentType& type = journal_.replica().type(row);
    const ComponentAccess* rules = access_control_.rules_for(info.slot, type.id);
    if (rules == nullptr || !rules->write || !satisfies(*peer.identity(), *rules->write) ||
        access_control_.may_read_as_writer(peer, row) || !tables_warned_of_.insert(row.table).second)
      continue;
    logger_.warn("the worker {} may write {} of entity {} but may not read it, so it gets no authority: add it to {}",
                 printable(peer.identity()->name), type.name, info.entity,
                 access_control_.may_see(peer, info.slot) ? "the component's read rule" : "Access.read");
  }
}

std::vector<AuthorityBalancer::Group> AuthorityBalancer::group_rows(std::uint32_t slot,
                                                                    const RuledEntity& ruled) const {
  std::vector<Group> groups;
  for (const RowRef row : journal_.replica().record(slot).rows) {
    const ComponentAccess* rules = access_control_.rules_for(slot, journal_.replica().type(row).id);
    if (rules == nullptr || !rules->write || ruled.chosen.contains(row) || !journal_.is_there(row)) continue;
    auto group = std::ranges::find(groups, *rules->write, [](const Group& other) { return other.rules.front(); });
    if (group == groups.end()) {
      group = groups.insert(group, {{*rules->write, ruled.access->read}, {}});
      access_control_.list_inherited_rules(slot, group->rules);
    }
    if (rules->read) group->rules.push_back(*rules->read);
    group->rows.push_back(row);
  }
  return groups;
}

void AuthorityBalancer::regroup(std::uint32_t slot, RuledEntity& ruled, TimePoint now) {
  const auto old_groups = std::exchange(ruled.groups, {});
  std::set<RowRef> ruled_rows;
  for (Group& group : group_rows(slot, ruled)) {
    const WorkerPools::Key key = WorkerPools::key_of(group.rules);
    const bool is_new_pool = !old_groups.contains(key) &&
                             pools_.add(key, group.rules, slot, authorities_.next_writer_of(group.rows.front()));
    if (is_new_pool && pools_.owner(key, slot) == PeerId::Server) {
      for (const auto& [id, peer] : peer_table_) warn_if_unreadable(group.rows, *peer);
    }
    for (const RowRef row : group.rows) authorities_.assign(row, pools_.owner(key, slot), now);
    ruled_rows.insert(group.rows.begin(), group.rows.end());
    ruled.groups[key] = std::move(group.rows);
  }
  for (const auto& [key, rows] : old_groups) {
    if (!key.empty() && !ruled.groups.contains(key)) pools_.remove(key, slot);
    for (const RowRef row : rows) {
      // If the row's write rule was removed, so is the authority that the rule granted.
      const bool is_unruled = journal_.is_there(row) && !ruled_rows.contains(row) && !ruled.chosen.contains(row);
      if (is_unruled) authorities_.assign(row, PeerId::Server, now);
    }
  }
}

void AuthorityBalancer::enforce(RowRef row, TimePoint now) {
  if (!can_hold(authorities_.next_writer_of(row), row)) authorities_.assign(row, PeerId::Server, now);
  // Skip the handover, during which the writer would still see a row that it may no longer read.
  const auto writer = peer_table_.find(journal_.replica().info(row).writer);
  if (writer != peer_table_.end() && !access_control_.may_read_as_writer(*writer->second, row)) {
    authorities_.transfer(row, authorities_.next_writer_of(row));
  }
}

bool AuthorityBalancer::can_hold(PeerId peer, RowRef row) const {
  const auto member = peer_table_.find(peer);
  return member != peer_table_.end() && member->second->available() && access_control_.may_write(*member->second, row);
}

}  // namespace mayfly::detail
