#include "fog.h"

#include <algorithm>
#include <iterator>

namespace mayfly::detail {

bool Fog::hides(std::uint32_t slot, PeerId peer) const {
  if (hidden_.empty()) return false;
  for (std::optional<std::uint32_t> next = slot; next; next = hierarchy_.parent_of(*next, Inherited::Access)) {
    if (std::ranges::binary_search(hidden_, Pair{*next, peer})) return true;
  }
  return false;
}

bool Fog::hides_now(std::uint32_t slot, const RoomPeer& peer) const {
  if (tests_.empty() || peer.is_trusted() || writes(peer.id(), slot)) return false;
  const auto is_hidden_by = [&](const std::weak_ptr<Test>& weak) {
    const std::shared_ptr<Test> test = weak.lock();
    return test && (*test)(journal_.replica().record(slot).id, peer.connection());
  };
  const std::optional<std::uint32_t> parent = hierarchy_.parent_of(slot, Inherited::Access);
  return std::ranges::any_of(tests_, is_hidden_by) || (parent && hides_now(*parent, peer));
}

bool Fog::covers(std::uint32_t slot) const {
  if (empty()) return false;
  for (std::optional<std::uint32_t> next = slot; next; next = hierarchy_.parent_of(*next, Inherited::Access)) {
    if (covered_.contains(*next)) return true;
  }
  return false;
}

void Fog::hide(std::uint64_t entity, PeerId peer) {
  if (const std::optional<std::uint32_t> slot = journal_.slot_of(entity); slot && !writes(peer, *slot))
    listed_.emplace_back(*slot, peer);
}

bool Fog::writes(PeerId peer, std::uint32_t slot) const {
  Replica& replica = journal_.replica();
  return std::ranges::any_of(replica.record(slot).rows, [&](RowRef row) { return replica.info(row).writer == peer; });
}

Registration Fog::add_test(Test test) {
  std::erase_if(tests_, [](const auto& weak) { return weak.expired(); });
  auto shared = std::make_shared<Test>(std::move(test));
  tests_.push_back(shared);
  return shared;
}

void Fog::update(const std::function<void(std::uint32_t slot, PeerId peer)>& on_change) {
  if (hidden_.empty() && listed_.empty()) return;
  std::ranges::sort(listed_);
  listed_.erase(std::ranges::unique(listed_).begin(), listed_.end());
  std::vector<Pair> changed;
  std::ranges::set_symmetric_difference(hidden_, listed_, std::back_inserter(changed));
  hidden_.swap(listed_);
  listed_.clear();

  std::vector<std::uint32_t> tree;
  for (const auto& [slot, peer] : changed) {
    // The entity's rows are no longer the same for every client.
    if (covered_.insert(slot).second) journal_.touch(slot);
    tree.clear();
    hierarchy_.list_tree(slot, Inherited::Access, tree);
    for (const std::uint32_t member : tree) on_change(member, peer);
  }
}

void Fog::end_tick() {
  if (empty()) return;
  for (const std::uint32_t slot : journal_.deleted()) covered_.erase(slot);
  std::erase_if(hidden_, [this](const Pair& pair) { return !covered_.contains(pair.first); });
}

}  // namespace mayfly::detail
