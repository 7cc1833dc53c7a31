#include "access_control.h"

#include <algorithm>
#include <utility>

#include "key_index.h"

namespace mayfly::detail {
namespace {

bool passes(const RoomPeer& peer, const Rule& rule) {
  return is_server(peer.id()) || satisfies(*peer.identity(), rule);
}

}  // namespace

void AccessControl::refresh() const {
  if (rows_.empty() && parsed_.empty()) return;
  for (const std::uint32_t slot : journal_.touched()) parse(slot);
}

const std::shared_ptr<const Access>& AccessControl::access_of(std::uint32_t slot) const {
  if (rows_.empty()) return none_;
  if (journal_.is_touched(slot)) return parse(slot);
  return slot < parsed_.size() ? parsed_[slot].access : none_;
}

const std::shared_ptr<const Access>& AccessControl::parse(std::uint32_t slot) const {
  if (slot >= parsed_.size()) parsed_.resize(journal_.replica().slot_count());
  auto& [stamp, access] = parsed_[slot];
  if (stamp == journal_.stamp_of(slot)) return access;
  stamp = journal_.stamp_of(slot);

  std::optional<Access> current = rows_.read(slot);
  if (!current) {
    access.reset();
  } else if (!access || *access != *current) {
    access = std::make_shared<const Access>(std::move(*current));
  }
  return access;
}

const ComponentAccess* AccessControl::rules_for(std::uint32_t slot, std::uint32_t component) const {
  const Access* access = access_of(slot).get();
  if (access == nullptr) return nullptr;
  const auto found = access->components.find(component);
  return found == access->components.end() ? nullptr : &found->second;
}

bool AccessControl::may_see(const RoomPeer& peer, std::uint32_t slot) const {
  if (!passes_read_rules(peer, slot)) return false;
  Replica& replica = journal_.replica();
  // A writer keeps its authority meanwhile, and so its sight.
  return !awaits_rules(slot) || is_server(peer.id()) || std::ranges::any_of(replica.record(slot).rows, [&](RowRef row) {
    return replica.info(row).writer == peer.id();
  });
}

bool AccessControl::awaits_rules(std::uint32_t slot) const {
  return hierarchy_.may_await_parents() && hierarchy_.awaited_parent(hierarchy_.root_of(slot, Inherited::Access)) != 0;
}

bool AccessControl::passes_read_rules(const RoomPeer& peer, std::uint32_t slot) const {
  if (rows_.empty()) return true;
  for (std::optional<std::uint32_t> next = slot; next; next = hierarchy_.parent_of(*next, Inherited::Access)) {
    if (const Access* access = access_of(*next).get(); access != nullptr && !passes(peer, access->read)) return false;
  }
  return true;
}

bool AccessControl::may_read(const RoomPeer& peer, std::uint32_t slot, std::uint32_t component) const {
  const ComponentAccess* rules = rules_for(slot, component);
  if (rules != nullptr && rules->read) return passes(peer, *rules->read);
  // Private by default: Access and Interest can reveal hidden things, and a key is often an account's name or address.
  const bool is_private = component == component_id<Access> || component == component_id<Interest> ||
                          (component == component_id<Persistent> && !peer.is_worker() && shows_key(journal_, slot) &&
                           !ties_.has(journal_.replica().record(slot).id, peer.id()));
  if (!is_private) return true;

  Replica& replica = journal_.replica();
  const std::optional<RowRef> row = replica.find_in_slot(slot, component);
  return is_server(peer.id()) || (row && replica.info(*row).writer == peer.id());
}

bool AccessControl::may_read(const RoomPeer& peer, RowRef row) const {
  const std::uint32_t slot = journal_.replica().info(row).slot;
  return may_see(peer, slot) && may_read(peer, slot, journal_.replica().type(row).id);
}

void AccessControl::list_inherited_rules(std::uint32_t slot, std::vector<Rule>& rules) const {
  while (const std::optional<std::uint32_t> parent = hierarchy_.parent_of(slot, Inherited::Access)) {
    if (const Access* access = access_of(slot = *parent).get()) rules.push_back(access->read);
  }
}

bool AccessControl::is_public(std::uint32_t slot, std::uint32_t component) const {
  const auto admits_anyone = [](const Rule& rule) { return !rule.any_of.is_set() && !rule.all_of.is_set(); };
  for (std::optional<std::uint32_t> next = slot; next; next = hierarchy_.parent_of(*next, Inherited::Access)) {
    if (const Access* access = access_of(*next).get(); access != nullptr && !admits_anyone(access->read)) return false;
  }
  if (fog_.covers(slot) || awaits_rules(slot)) return false;
  if (const ComponentAccess* rules = rules_for(slot, component); rules != nullptr && rules->read)
    return admits_anyone(*rules->read);
  return component != component_id<Access> && component != component_id<Interest> &&
         (component != component_id<Persistent> || !shows_key(journal_, slot));
}

bool AccessControl::may_read_as_writer(const RoomPeer& peer, RowRef row) const {
  const std::uint32_t slot = journal_.replica().info(row).slot;
  const ComponentAccess* rules = rules_for(slot, journal_.replica().type(row).id);
  return passes_read_rules(peer, slot) && (rules == nullptr || !rules->read || passes(peer, *rules->read));
}

bool AccessControl::may_write(const RoomPeer& peer, RowRef row) const {
  const ComponentAccess* rules = rules_for(journal_.replica().info(row).slot, journal_.replica().type(row).id);
  return may_read_as_writer(peer, row) && (rules == nullptr || !rules->write || passes(peer, *rules->write));
}

std::string AccessControl::find_parent_fault(const RoomPeer& peer, EntityId parent) const {
  std::optional<std::uint32_t> next = journal_.replica().slot_of(parent.value);
  // A trusted peer may create a child before its parent.
  bool is_allowed = peer.is_trusted() || (next && peer.has_in_view(*next));
  for (; next && is_allowed; next = hierarchy_.parent_of(*next, Inherited::Position)) {
    is_allowed = may_see(peer, *next) && !fog_.hides_now(*next, peer) &&
                 may_read(peer, *next, component_id<Position>) && may_read(peer, *next, component_id<Rotation>);
  }
  return is_allowed ? "" : "there is no such parent";
}

bool AccessControl::may_call(const RoomPeer& peer, std::optional<RowRef> row, std::uint32_t command) const {
  const std::map<std::uint32_t, Rule>* commands = &server_commands_;
  if (row) {
    const ComponentAccess* rules = rules_for(journal_.replica().info(*row).slot, journal_.replica().type(*row).id);
    if (rules == nullptr) return true;
    commands = &rules->commands;
  }
  if (const auto rule = commands->find(command); rule != commands->end()) return passes(peer, rule->second);
  return row || command < first_world_command_id || peer.is_trusted();
}

}  // namespace mayfly::detail
