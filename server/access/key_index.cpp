#include "key_index.h"

#include "mayfly/reactive/standard.h"
#include "peers/entity_store.h"

namespace mayfly::detail {

bool shows_key(const Journal& journal, std::uint32_t slot) {
  const Replica& replica = journal.replica();
  bool found = false;
  journal.each_row(slot, [&](RowRef row) {
    found = found || (replica.type(row).id == component_id<Persistent> && has_key(replica.view(row)));
  });
  return found;
}

void KeyIndex::update() {
  const Journal::Stamp since = std::exchange(updated_, journal_.stamp());
  if (rows_.empty() || since == updated_) return;
  for (const std::uint32_t slot : journal_.touched()) {
    if (journal_.stamp_of(slot) > since) update(slot);
  }
}

void KeyIndex::update(std::uint32_t slot) {
  const bool may_have_key = shows_key(journal_, slot);
  has_seen_key_ = has_seen_key_ || may_have_key;
  const std::string key = may_have_key ? key_of(slot) : "";
  const EntityRecord& record = journal_.replica().record(slot);

  if (const auto old = by_slot_.find(slot); old != by_slot_.end()) {
    if (old->second->first == key && !record.detached) return;
    if (old->second->first != key) on_departure_(old->second->first, slot);
    entries_.erase(old->second);
    by_slot_.erase(old);
  }
  if (key.empty()) return;
  record.detached ? on_departure_(key, slot) : void(by_slot_[slot] = entries_.emplace(key, record.id).first);
}

std::optional<std::uint64_t> KeyIndex::find(const std::string& key) const {
  const Replica& replica = journal_.replica();
  for (auto next = entries_.lower_bound({key, 0}); next != entries_.end() && next->first == key; ++next) {
    const std::optional<std::uint32_t> slot = replica.slot_of(next->second);
    if (!slot || replica.record(*slot).owner == 0) return next->second;
  }
  return std::nullopt;
}

}  // namespace mayfly::detail
