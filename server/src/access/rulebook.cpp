#include "access/rulebook.h"

#include <utility>

#include "access/key_index.h"

namespace mayfly::detail {
namespace {

bool passes(const Member& peer, const Rule& rule) {
  return peer.id() == PeerId::Server || satisfies(*peer.identity(), rule);
}

}  // namespace

void Rulebook::refresh() const {
  if (rows_.empty() && parsed_.empty()) return;
  for (const std::uint32_t slot : journal_.touched()) parse(slot);
}

const std::shared_ptr<const Access>& Rulebook::access_of(std::uint32_t slot) const {
  if (rows_.empty()) return none_;
  if (journal_.is_touched(slot)) return parse(slot);
  return slot < parsed_.size() ? parsed_[slot].access : none_;
}

const std::shared_ptr<const Access>& Rulebook::parse(std::uint32_t slot) const {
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

const ComponentAccess* Rulebook::rules_for(std::uint32_t slot, std::uint32_t component) const {
  const Access* access = access_of(slot).get();
  if (access == nullptr) return nullptr;
  const auto found = access->components.find(component);
  return found == access->components.end() ? nullptr : &found->second;
}

bool Rulebook::may_see(const Member& peer, std::uint32_t slot) const {
  const Access* access = access_of(slot).get();
  return access == nullptr || passes(peer, access->read);
}

bool Rulebook::may_read(const Member& peer, std::uint32_t slot, std::uint32_t component) const {
  const ComponentAccess* rules = rules_for(slot, component);
  if (rules != nullptr && rules->read) return passes(peer, *rules->read);
  // Access and Interest name what others may not see, and a key is often an account's name or address.
  const bool is_private = component == component_id<Access> || component == component_id<Interest> ||
                          (component == component_id<Persistent> && !peer.is_worker() && shows_key(journal_, slot) &&
                           !ties_.has(journal_.replica().record(slot).id, peer.id()));
  if (!is_private) return true;

  Replica& replica = journal_.replica();
  const std::optional<RowRef> row = replica.find_in_slot(slot, component);
  return peer.id() == PeerId::Server || (row && replica.info(*row).writer == peer.id());
}

bool Rulebook::may_read(const Member& peer, RowRef row) const {
  const std::uint32_t slot = journal_.replica().info(row).slot;
  return may_see(peer, slot) && may_read(peer, slot, journal_.replica().type(row).id);
}

bool Rulebook::may_read_as_writer(const Member& peer, RowRef row) const {
  const std::uint32_t slot = journal_.replica().info(row).slot;
  const ComponentAccess* rules = rules_for(slot, journal_.replica().type(row).id);
  return may_see(peer, slot) && (rules == nullptr || !rules->read || passes(peer, *rules->read));
}

bool Rulebook::may_write(const Member& peer, RowRef row) const {
  const ComponentAccess* rules = rules_for(journal_.replica().info(row).slot, journal_.replica().type(row).id);
  return may_read_as_writer(peer, row) && (rules == nullptr || !rules->write || passes(peer, *rules->write));
}

bool Rulebook::may_call(const Member& peer, std::optional<RowRef> row, std::uint32_t command) const {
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
