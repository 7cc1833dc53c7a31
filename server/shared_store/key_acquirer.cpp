#include "key_acquirer.h"

#include <set>

#include "entity_references.h"

namespace mayfly::detail {

// In one order for all rooms, which prevents deadlocks.
void KeyAcquirer::lock_keys(const std::vector<EntityStore::Load>& loads) {
  std::set<std::uint32_t> hashes;
  for (const EntityStore::Load& order : loads) {
    for (const std::string& key : order.keys) {
      if (!key.empty()) hashes.insert(hash_of(key));
    }
  }
  for (const std::uint32_t hash : hashes) tables_.lock(StoreTables::Lock::Key, hash);
}

FoundKeys KeyAcquirer::acquire(const EntityStore::Load& order) {
  FoundKeys found;
  for (const std::string& key : order.keys) {
    const std::optional<Family> family = key.empty() ? Family() : find_free(key, order);
    found.is_busy = found.is_busy || !family;
    if (family && found.error.empty()) found.error = find_fault(*family);
  }
  if (found.is_busy || !found.error.empty()) return found;
  // Each is read again, since two keys may be of one family, which the first has changed.
  for (const std::string& key : order.keys) {
    Family& family = found.families.emplace_back(key.empty() ? Family() : find_free(key, order).value());
    if (!key.empty()) family.empty() ? leases_.claim_key(key, own_.holder) : take(family);
  }
  return found;
}

auto KeyAcquirer::find_free(const std::string& key, const EntityStore::Load& order) -> std::optional<Family> {
  // The claim is read first, since one commit removes it and adds the entity.
  if (leases_.is_claimed_by_other(key, own_.holder)) return std::nullopt;
  const std::uint64_t id = tables_.id_of_key(key);
  if (id == 0) return Family();

  std::uint64_t holder = 0;
  std::uint64_t local_id = 0;
  if (Database::Rows row =
          tables_.database().query("UPDATE entities SET holder = holder WHERE id = ? RETURNING holder, local_id", id);
      row.next()) {
    holder = row.number(0);
    local_id = row.number(1);
  }
  if (is_held_elsewhere(holder, local_id != 0 ? local_id : id, order)) return std::nullopt;
  // A room that is not running still has its loaded entities, and gives their children up with them.
  Family family = tables_.find_family(id, /*even_if_loaded=*/holder != own_.holder);
  if (family.empty() || family.front().key() != key) return std::nullopt;
  // Its server has died, and another of this world is about to recover it.
  if (family.front().is_loaded() && family.front().placement.room == own_.room && holder != own_.holder)
    return std::nullopt;
  for (const StoredEntity& member : family) {
    if (member.placement.holder != holder && is_held_elsewhere(member.placement.holder, member.id_in_room(), order))
      return std::nullopt;
  }
  return family;
}

bool KeyAcquirer::is_held_elsewhere(std::uint64_t holder, std::uint64_t id_in_room, const EntityStore::Load& order) {
  if (holder != 0 && holder == in_transit_to(holder | 1U)) return leases_.host_of(holder | 1U) != 0;
  const std::uint64_t host = holder != own_.holder ? leases_.host_of(holder) : 0;
  if (host != 0) leases_.send(host, {holder, id_in_room, order.name, order.yields});
  return host != 0;
}

std::string KeyAcquirer::find_fault(const Family& family) const {
  for (const StoredEntity& member : family) {
    const std::string entity = "entity " + std::to_string(member.id);
    if (const ComponentType* type = find_unreadable(member.values, model_))
      return type->name + " of " + entity + " does not decode";
    if (writer_.stored_id_of(member.id) != member.id)
      return entity + " has the id of an entity of this room's world file";
  }
  return {};
}

void KeyAcquirer::take(Family& family) {
  const bool is_foreign = family.front().placement.room != own_.room;
  const bool is_in_own_world = family.front().is_loaded() && family.front().placement.holder == own_.holder;
  // Another room's local ids mean nothing here, so those entities go by the ids under which they are stored.
  IdChanges changes;
  for (const StoredEntity& member : family) {
    if (is_foreign && member.placement.local_id != 0) changes[member.placement.local_id] = member.id;
  }
  for (StoredEntity& member : family) {
    if (member.is_loaded() && !is_in_own_world)
      member.residence = &member == &family.front() ? Residence::Unloaded : Residence::UnloadedWithParent;
    const EntityTemplate before = member.values;
    change_references(member.values, model_, changes);
    if (is_foreign && member.residence == Residence::Unloaded && find_in<Parent>(member.values))
      member.values.components[component_id<Parent>].clear();
    for (const auto& [component, value] : member.values.components) {
      if (value != before.components.at(component)) tables_.put_value(member.id, component, value);
    }
    if (is_foreign) member.placement = own_;
    member.placement.holder = own_.holder;
    tables_.put_entity(member.id, member.key(), member.residence, member.placement);
    writer_.note_loaded(member);
    member.id = member.id_in_room();
  }
}

}  // namespace mayfly::detail
