#include "want_tracker.h"

#include <algorithm>

#include "interest/constraint.h"

namespace mayfly::detail {

void WantTracker::note_new_clients() {
  for (const std::unique_ptr<RemotePeer>& client : context_.clients) {
    const auto [entry, is_new] = viewers_.try_emplace(client->id());
    if (!is_new || context_.links.empty()) continue;
    entry->second.awaits_copies = true;
    context_.interests.load_started(client->id());
  }
}

void WantTracker::update() {
  const std::optional<CellBox> region = context_.state.map.region_of(context_.self);
  near_ = region ? std::optional(region->grown(context_.options.border)) : std::nullopt;
  std::vector<Want> own;
  if (near_) own.push_back(Want::cells(*near_));
  list_wants(cover_of(context_.interests.given_to(PeerId::Server)), own);
  replace(own_wants_, std::move(own));
  follow_parents();

  for (const std::unique_ptr<RemotePeer>& client : context_.clients) update(*client, viewers_[client->id()]);
  for (auto next = viewers_.begin(); next != viewers_.end();) {
    const bool has_left = next->second.seen_at != context_.tick();
    if (has_left) replace(next->second.wants, {});
    next = has_left ? viewers_.erase(next) : std::next(next);
  }
  send_changes();

  for (auto& [client, viewer] : viewers_) {
    if (!viewer.awaits_copies || context_.interests.count_loads(client) > 1) continue;
    if (viewer.awaited_version == 0) viewer.awaited_version = version_;
    viewer.awaits_copies = !is_met(viewer.awaited_version);
    if (!viewer.awaits_copies) context_.interests.load_ended(client);
  }
}

void WantTracker::update(RemotePeer& client, Viewer& viewer) {
  viewer.seen_at = context_.tick();
  const std::uint32_t version = client.view().interest_version();
  if (std::exchange(viewer.interest_version, version + 1) != version + 1) {
    const PeerInterest interest = context_.interests.interest_of(client.id());
    const bool awaits_queries = !client.view().is_synchronized() &&
                                context_.interests.count_loads(client.id()) > (viewer.awaits_copies ? 1 : 0);
    viewer.cover = interest.is_filtered || awaits_queries ? cover_of(interest.queries) : Cover{{Want::everything()}};
    viewer.awaited_version = 0;
  }
  std::vector<Want> wants;
  list_wants(viewer.cover, wants);
  replace(viewer.wants, std::move(wants));
}

auto WantTracker::cover_of(const std::vector<AnchoredQuery>& queries) -> Cover {
  Cover cover;
  for (const auto& [query, anchor] : queries) {
    if (!add_cover(query->constraint, query->margin, anchor, cover)) return {{Want::everything()}};
  }
  return cover;
}

bool WantTracker::add_cover(const Constraint& constraint, double margin, std::uint64_t anchor, Cover& cover) {
  const auto add_shape = [&](const auto& shape) {
    if (shape) cover.shapes.push_back({Region(*shape, margin), anchor});
    return shape.has_value();
  };
  const auto add_part = [&](const Constraint& part) { return add_cover(part, margin, anchor, cover); };
  // An entity must satisfy every part of a constraint, so the cover of any one part will do.
  if (add_shape(constraint.sphere) || add_shape(constraint.cylinder) || add_shape(constraint.box)) return true;
  for (const std::uint64_t id : constraint.entities) cover.fixed.push_back(Want::entity(id));
  if (constraint.entities.is_set()) return true;
  const auto local = std::ranges::find_if(constraint.all_of, is_local);
  if (local != constraint.all_of.end() ? add_part(*local) : std::ranges::any_of(constraint.all_of, add_part))
    return true;
  const Cover before = cover;
  if (constraint.any_of.is_set() && std::ranges::all_of(constraint.any_of, add_part)) return true;
  cover = before;
  if (!constraint.components.empty()) cover.fixed.push_back(Want::component(constraint.components.front()));
  return !constraint.components.empty();
}

void WantTracker::list_wants(const Cover& cover, std::vector<Want>& wants) const {
  wants.insert(wants.end(), cover.fixed.begin(), cover.fixed.end());
  // So that the copies have come before a moving shape reaches them.
  const double lead = context_.options.size / 4;
  for (const auto& [region, anchor] : cover.shapes) {
    const auto add_around = [&, &shape = region](const Point& position) {
      const Point center = shape.center(position);
      if (!is_somewhere(center)) return;
      const double more = shape.is_relative() ? lead : 0;
      const CellBox box =
          context_.grid.box_around(center, {shape.reach().x + more, shape.reach().y + more, shape.reach().z + more});
      if (!near_ || !near_->contains(box)) wants.push_back(Want::cells(box));
    };
    const std::optional<std::uint32_t> slot = region.is_relative() ? context_.replica.slot_of(anchor) : std::nullopt;
    add_around(slot ? context_.locator.of_slot(*slot) : nowhere);
    if (slot && context_.hierarchy.is_related(*slot))
      add_around(context_.locator.of_slot(context_.hierarchy.root_of(*slot, Inherited::Interest)));
    const bool is_sent_anyway = slot && (context_.owns(*slot) || context_.ties.is_tied(anchor));
    if (region.is_relative() && anchor != 0 && !is_sent_anyway) wants.push_back(Want::entity(anchor));
  }
}

void WantTracker::follow_parents() {
  if (context_.hierarchy.empty() && parents_.empty()) return;
  for (const std::uint32_t slot : context_.journal.touched()) {
    const bool is_own = context_.owns(slot) && !context_.replica.record(slot).detached;
    const std::optional<RowRef> row = is_own ? context_.replica.find_in_slot(slot, component_id<Parent>) : std::nullopt;
    const std::uint64_t parent = row ? context_.hierarchy.read(context_.replica.view(*row)).entity.value : 0;
    if (parent != 0 && context_.location_of(parent).value_or(Location{}).server != context_.self) {
      replace(parents_[slot], {Want::entity(parent)});
    } else if (auto old = parents_.extract(slot)) {
      replace(old.mapped(), {});
    }
  }
}

void WantTracker::find_orphans(EntityFinder& finder) {
  for (const auto& [slot, wants] : parents_) {
    const std::uint64_t parent = context_.owns(slot) ? context_.hierarchy.awaited_parent(slot) : 0;
    if (parent != 0 && finder.find(parent) == Location{}) context_.hierarchy.set_orphan(slot, true);
  }
}

void WantTracker::replace(std::vector<Want>& wants, std::vector<Want> with) {
  if (wants == with) return;
  for (const Want& want : with) was_sent_.emplace(want, counts_[want]++ != 0);
  for (const Want& want : std::exchange(wants, std::move(with))) {
    was_sent_.emplace(want, true);
    if (--counts_.at(want) == 0) counts_.erase(want);
  }
}

bool WantTracker::is_met(std::uint64_t version) const {
  return std::ranges::all_of(context_.links, [&](const auto& entry) {
    return entry.second.met_wants >= version || context_.links.is_silent(entry.first, std::chrono::seconds{1});
  });
}

void WantTracker::send_changes() {
  zone::Wants changes;
  for (const auto& [want, was_sent] : std::exchange(was_sent_, {})) {
    if (was_sent != counts_.contains(want)) want.to_message(was_sent ? *changes.add_removed() : *changes.add_added());
  }
  if (changes.added().empty() && changes.removed().empty()) return;
  changes.set_version(++version_);
  for (auto& [server, link] : context_.links) *link.outbox.add_wants() = changes;
}

void WantTracker::send_all(ServerLink& link) const {
  zone::Wants& wants = *link.outbox.add_wants();
  wants.set_version(version_);
  for (const auto& [want, count] : counts_) want.to_message(*wants.add_added());
}

}  // namespace mayfly::detail
