#include "interests.h"

#include <utility>

namespace mayfly::detail {

void Interests::update() {
  if (rows_.empty() && sources_.empty()) return;
  for (const std::uint32_t slot : journal_.touched()) {
    std::shared_ptr<const Source> source = read(slot);
    if (const auto old = sources_.find(slot); old != sources_.end()) {
      if (source && *source == *old->second) continue;
      for (const PeerId peer : old->second->peers()) {
        if (slots_by_peer_.erase({peer, slot}) != 0) changed_.insert(peer);
      }
      sources_.erase(old);
    }
    if (!source) continue;
    for (const PeerId peer : source->peers()) {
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
  filter(peer);
}

void Interests::filter(PeerId peer) {
  filtered_.insert(peer);
  changed_.insert(peer);
}

void Interests::move_anchors(std::uint64_t from, std::uint64_t to) {
  // The entity was created in this tick, so only queries set in this tick can refer to it.
  for (const PeerId peer : changed_) {
    if (!set_by_server_.contains(peer)) continue;
    for (AnchoredQuery& query : set_by_server_.at(peer)) query.anchor = query.anchor == from ? to : query.anchor;
  }
}

void Interests::load_started(PeerId peer) {
  loading_.insert(peer);
  changed_.insert(peer);
}

bool Interests::load_ended(PeerId peer) {
  changed_.insert(peer);
  return !loading_.extract(peer).empty();
}

void Interests::forget(PeerId peer) {
  slots_by_peer_.erase(slots_by_peer_.lower_bound({peer, 0}), slots_by_peer_.upper_bound({peer, ~0U}));
  set_by_server_.erase(peer);
  filtered_.erase(peer);
  loading_.erase(peer);
}

std::vector<AnchoredQuery> Interests::given_to(PeerId peer) const {
  const auto own = set_by_server_.find(peer);
  return own != set_by_server_.end() ? own->second : std::vector<AnchoredQuery>{};
}

PeerInterest Interests::interest_of(PeerId peer) {
  PeerInterest interest{.queries = given_to(peer), .awaits_load = loading_.contains(peer)};
  for (auto next = slots_by_peer_.lower_bound({peer, 0}); next != slots_by_peer_.end() && next->first == peer; ++next) {
    const std::shared_ptr<const Source>& source = sources_.at(next->second);
    filtered_.insert(peer);
    for (auto use = source->uses.lower_bound({peer, 0}); use != source->uses.end() && use->first == peer; ++use)
      interest.queries.push_back({{source, &source->interest.queries[use->second]}, source->entity});
  }
  interest.is_filtered = filtered_.contains(peer);
  return interest;
}

std::vector<PeerId> Interests::Source::peers() const {
  std::vector<PeerId> all = tied_to;
  for (const auto& [peer, query] : uses) all.push_back(peer);
  return all;
}

std::shared_ptr<const Interests::Source> Interests::read(std::uint32_t slot) const {
  Replica& replica = journal_.replica();
  std::optional<Interest> interest = replica.record(slot).detached ? std::nullopt : rows_.read(slot);
  if (!interest) return nullptr;
  const EntityRecord& record = replica.record(slot);
  Source source{record.id, std::move(*interest), {}, ties_.peers_of(record.id)};
  for (std::size_t index = 0; index < source.interest.queries.size(); ++index) {
    const std::uint32_t component = source.interest.queries[index].for_writer_of;
    if (component == 0 && !source.tied_to.empty()) {
      for (const PeerId peer : source.tied_to) source.uses.emplace(peer, index);
      continue;
    }
    for (const RowRef row : record.rows) {
      const PeerId writer = replica.info(row).writer;
      if (!is_server(writer) && (component == 0 || component == replica.type(row).id))
        source.uses.emplace(writer, index);
    }
  }
  return std::make_shared<const Source>(std::move(source));
}

}  // namespace mayfly::detail
