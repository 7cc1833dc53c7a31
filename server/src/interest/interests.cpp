#include "interest/interests.h"

#include <utility>

namespace mayfly::detail {

void Interests::update() {
  if (rows_.empty() && sources_.empty()) return;
  for (const std::uint32_t slot : journal_.touched()) {
    std::shared_ptr<const Source> source = read(slot);
    if (const auto old = sources_.find(slot); old != sources_.end()) {
      if (source && *source == *old->second) continue;
      for (const PeerId peer : old->second->peers) {
        if (slots_by_peer_.erase({peer, slot}) != 0) changed_.insert(peer);
      }
      sources_.erase(old);
    }
    if (!source) continue;
    for (const PeerId peer : source->peers) {
      if (peer == PeerId::Server) continue;
      slots_by_peer_.emplace(peer, slot);
      changed_.insert(peer);
    }
    sources_[slot] = std::move(source);
  }
}

void Interests::set(PeerId peer, std::vector<InterestQuery> queries, std::uint64_t anchor) {
  std::vector<AnchoredQuery>& own = set_by_server_[peer];
  own.clear();
  for (InterestQuery& query : queries) own.push_back({std::make_shared<InterestQuery>(std::move(query)), anchor});
  changed_.insert(peer);
}

void Interests::forget(PeerId peer) {
  slots_by_peer_.erase(slots_by_peer_.lower_bound({peer, 0}), slots_by_peer_.upper_bound({peer, ~0U}));
  set_by_server_.erase(peer);
  changed_.erase(peer);
}

std::vector<AnchoredQuery> Interests::given_to(PeerId peer) const {
  const auto own = set_by_server_.find(peer);
  return own != set_by_server_.end() ? own->second : std::vector<AnchoredQuery>{};
}

std::vector<AnchoredQuery> Interests::queries_of(PeerId peer) const {
  std::vector<AnchoredQuery> queries = given_to(peer);
  for (auto next = slots_by_peer_.lower_bound({peer, 0}); next != slots_by_peer_.end() && next->first == peer; ++next) {
    const std::shared_ptr<const Source>& source = sources_.at(next->second);
    for (std::size_t index = 0; index < source->peers.size(); ++index) {
      if (source->peers[index] == peer) queries.push_back({{source, &source->interest.queries[index]}, source->entity});
    }
  }
  return queries;
}

std::shared_ptr<const Interests::Source> Interests::read(std::uint32_t slot) const {
  Replica& replica = journal_.replica();
  std::optional<Interest> interest = replica.record(slot).detached ? std::nullopt : rows_.read(slot);
  if (!interest) return nullptr;
  Source source{replica.record(slot).id, std::move(*interest), {}};
  for (const InterestQuery& query : source.interest.queries) {
    const std::optional<RowRef> row = replica.find_in_slot(slot, query.for_writer_of);
    source.peers.push_back(row ? replica.info(*row).writer : PeerId::Server);
  }
  return std::make_shared<const Source>(std::move(source));
}

}  // namespace mayfly::detail
