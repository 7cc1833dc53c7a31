#include "recorded_view.h"

#include <algorithm>

#include "records.h"

namespace mayfly::detail {

bool RecordedView::has(std::uint64_t entity, std::uint32_t component) const {
  if (sees_all_) return true;
  const auto found = components_.find(entity);
  return found != components_.end() && std::ranges::find(found->second, component) != found->second.end();
}

void RecordedView::set_sees_all(bool sees_all, Replica& world) {
  if (sees_all == sees_all_) return;
  *this = {};
  sees_all_ = sees_all;
  if (sees_all) return;
  // The client had the whole world until now, and later view changes are relative to that.
  for (const auto& [entity, slot] : world.entities().items()) {
    std::u32string& components = components_[entity];
    for (const RowRef row : world.record(slot).rows) components.push_back(world.type(row).id);
  }
}

bool RecordedView::follow(const capture::ClientTick& news, const PastValues& values) {
  sees_all_ = news.sees_all();
  return follow_contents(news) && follow_row_states(news, values);
}

void RecordedView::save(capture::ClientTick& view, PastValues& values) const {
  view.set_sees_all(sees_all_);
  for (const auto& [entity, components] : components_) {
    view.add_entered(entity);
    for (const std::uint32_t component : components) add_pair(*view.mutable_shown(), entity, component);
  }
  for (const auto& [key, value] : outdated_) {
    add_triple(*view.mutable_outdated(), key.first, key.second, value->tick);
    values.add(key.first, key.second, value);
  }
  for (const auto& [entity, component] : unconfirmed_) add_pair(*view.mutable_unconfirmed(), entity, component);
  for (const auto& [key, interval] : intervals_)
    add_triple(*view.mutable_intervals(), key.first, key.second, interval.to_wire());
}

bool RecordedView::follow_contents(const capture::ClientTick& news) {
  const auto hide = [this](std::uint64_t entity, std::uint32_t component) {
    forget({entity, component}, {entity, component});
    return std::erase(components_[entity], component) == 1;
  };
  const auto show = [this](std::uint64_t entity, std::uint32_t component) {
    const auto known = components_.find(entity);
    if (known != components_.end()) known.value().push_back(component);
    return known != components_.end();
  };
  for (const std::uint64_t entity : news.entered()) components_.try_emplace(entity);
  if (!each_pair(news.hidden(), hide) || !each_pair(news.shown(), show)) return false;
  for (const auto* entities : {&news.departed(), &news.deleted()}) {
    for (const std::uint64_t entity : *entities) {
      components_.erase(entity);
      forget({entity, 0}, {entity, UINT32_MAX});
    }
  }
  return true;
}

bool RecordedView::follow_row_states(const capture::ClientTick& news, const PastValues& values) {
  const auto erase_from = [](auto& rows) {
    return [&rows](std::uint64_t entity, std::uint32_t component) {
      rows.erase({entity, component});
      return true;
    };
  };
  const auto add_outdated = [&](std::uint64_t entity, std::uint32_t component, std::uint64_t tick) {
    outdated_[{entity, component}] = values.at(entity, component, tick);
    return true;
  };
  const auto add_unconfirmed = [this](std::uint64_t entity, std::uint32_t component) {
    unconfirmed_.emplace(entity, component);
    return true;
  };
  // A row may be told its interval in the tick that removes it.
  const auto add_interval = [this](std::uint64_t entity, std::uint32_t component, std::uint64_t interval) {
    if (has(entity, component))
      intervals_[{entity, component}] = RowInterval::from_wire(static_cast<std::uint32_t>(interval));
    return true;
  };
  return each_pair(news.caught_up(), erase_from(outdated_)) && each_triple(news.outdated(), add_outdated) &&
         each_pair(news.confirmed(), erase_from(unconfirmed_)) && each_pair(news.unconfirmed(), add_unconfirmed) &&
         each_triple(news.intervals(), add_interval);
}

void RecordedView::forget(Key first, Key last) {
  const auto erase = [&](auto& rows) { rows.erase(rows.lower_bound(first), rows.upper_bound(last)); };
  erase(outdated_);
  erase(unconfirmed_);
  erase(intervals_);
}

}  // namespace mayfly::detail
