#include "schedule.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/then.h"

namespace mayfly::detail {

template <class Hooks>
void Schedule::run_hooks(Hooks hooks) {
  ++hook_depth_;
  run_then(hooks, [this] {
    if (--hook_depth_ == 0) drop_removed_systems();
  });
}

void Schedule::add(std::unique_ptr<System> system) {
  const double priority = system->options().priority;
  if (std::isnan(priority)) misuse({"a system's priority must be a number"});
  const auto priority_of = [](const Entry& entry) { return entry.system->options().priority; };
  entries_.insert(std::ranges::upper_bound(entries_, priority, {}, priority_of), {std::move(system)});
  if (started_) initialize_new_systems();
}

void Schedule::remove(System& system) {
  const auto found = std::ranges::find(entries_, &system, [](const Entry& entry) { return entry.system.get(); });
  if (found == entries_.end()) misuse({"that system is not in this scene"});
  found->removed = true;
  if (hook_depth_ == 0) drop_removed_systems();
}

void Schedule::start() {
  if (started_) return;
  initialize_new_systems();
  started_ = true;
}

void Schedule::run_pass(SystemType type, const Frame& frame) {
  pass_.clear();
  for (const Entry& entry : entries_) {
    if (entry.system->options().type == type && entry.system->enabled()) pass_.push_back(entry.system.get());
  }
  run_hooks([&] {
    if (!timers.empty()) {
      run_timed(frame);
      return;
    }
    for (System* system : pass_) system->preupdate(world_, frame);
    for (System* system : pass_) system->update(world_, frame);
    for (System* system : pass_) system->postupdate(world_, frame);
  });
}

void Schedule::run_timed(const Frame& frame) {
  times_.assign(pass_.size(), {});
  auto last = std::chrono::steady_clock::now();
  for (const auto hook : {&System::preupdate, &System::update, &System::postupdate}) {
    for (std::size_t index = 0; index < pass_.size(); ++index) {
      (pass_[index]->*hook)(world_, frame);
      const auto now = std::chrono::steady_clock::now();
      times_[index] += now - std::exchange(last, now);
    }
  }
  for (std::size_t index = 0; index < pass_.size(); ++index) timers.call(world_, {*pass_[index], times_[index]});
}

void Schedule::clear() {
  for (Entry& entry : entries_) entry.removed = true;
  if (hook_depth_ == 0) drop_removed_systems();
}

void Schedule::initialize_new_systems() {
  run_hooks([this] {
    const auto is_new = [](const Entry& entry) { return !entry.initialized && !entry.removed; };
    for (auto next = std::ranges::find_if(entries_, is_new); next != entries_.end();
         next = std::ranges::find_if(entries_, is_new)) {
      next->initialized = true;
      next->system->initialize(world_);
    }
  });
}

void Schedule::drop_removed_systems() {
  const auto last_removed = [this] {
    return std::ranges::find_if(entries_.rbegin(), entries_.rend(), &Entry::removed);
  };
  for (auto next = last_removed(); next != entries_.rend(); next = last_removed()) {
    const Entry entry = std::move(*next);
    entries_.erase(std::next(next).base());
    if (entry.initialized) entry.system->teardown(world_);
  }
}

}  // namespace mayfly::detail
