#include "recorded_view.h"

#include <algorithm>

#include "records.h"

namespace mayfly::detail {

bool RecordedView::has(std::uint64_t entity, std::uint32_t component) const {
  if (sees_all_) return true;
  const auto found = components_.find(entity);
  return found != components_.end() && std::ranges::find(found->second, component) != found->second.end();
}

const RecordedView::RowState& RecordedView::state_of(RowKey row) const {
  static const RowState usual;
  const auto found = states_.find(row);
  return found != states_.end() ? found->second : usual;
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
  for (const auto& [row, state] : states_) {
    const auto [entity, component] = row;
    if (state.is_unconfirmed) add_pair(*view.mutable_unconfirmed(), entity, component);
    if (state.interval) add_triple(*view.mutable_intervals(), entity, component, state.interval->to_wire());
    if (!state.outdated) continue;
    add_triple(*view.mutable_outdated(), entity, component, state.outdated->tick);
    values.add(entity, component, state.outdated);
  }
}

bool RecordedView::follow_contents(const capture::ClientTick& news) {
  const auto hide = [this](std::uint64_t entity, std::uint32_t component) {
    states_.erase({entity, component});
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
      for (const std::uint32_t component : components_[entity]) states_.erase({entity, component});
      components_.erase(entity);
    }
  }
  return true;
}

bool RecordedView::follow_row_states(const capture::ClientTick& news, const PastValues& values) {
  const auto clear = [this](auto member) {
    return [this, member](std::uint64_t entity, std::uint32_t component) {
      if (auto found = states_.find({entity, component}); found != states_.end()) found.value().*member = {};
      return true;
    };
  };
  const auto set_outdated = [&](std::uint64_t entity, std::uint32_t component, std::uint64_t tick) {
    states_[{entity, component}].outdated = values.at(entity, component, tick);
    return true;
  };
  const auto set_unconfirmed = [this](std::uint64_t entity, std::uint32_t component) {
    states_[{entity, component}].is_unconfirmed = true;
    return true;
  };
  // A row may be told its interval in the tick that removes it.
  const auto set_interval = [this](std::uint64_t entity, std::uint32_t component, std::uint64_t interval) {
    if (has(entity, component))
      states_[{entity, component}].interval = RowInterval::from_wire(static_cast<std::uint32_t>(interval));
    return true;
  };
  return each_pair(news.caught_up(), clear(&RowState::outdated)) && each_triple(news.outdated(), set_outdated) &&
         each_pair(news.confirmed(), clear(&RowState::is_unconfirmed)) &&
         each_pair(news.unconfirmed(), set_unconfirmed) && each_triple(news.intervals(), set_interval);
}

}  // namespace mayfly::detail
