#include "schedule.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include <functional>
#include "base/then.h"
#include "replicator.h"

namespace mayfly::detail {
namespace {

bool is_engine_system(const SystemOptions& options) { return options.runs_in_engine_loop; }

}  // namespace

template <class Hooks>
void Schedule::run_hooks(Hooks hooks) {
  ++hook_depth_;
  Replicator& replicator = WorldAccess::replicator(world_);
  run_then(hooks, [this, &replicator, outer = replicator.enter_system(1)] {
    replicator.enter_system(outer);
    if (--hook_depth_ == 0) drop_removed_systems();
  });
}

template <class Filter>
void Schedule::choose_pass(Filter filter) {
  pass_.clear();
  for (Entry& entry : entries_) {
    entry.time = {};
    if (!filter(entry.system->options())) continue;
    if (entry.system->enabled()) {
      pass_.push_back(&entry);
    } else {
      entry.system->skip(world_);
    }
  }
}

Schedule::Schedule(World& world)
    : world_(world), clean_up_{std::unique_ptr<System>(new CleanReactiveComponentsSystem)} {}

void Schedule::add(std::unique_ptr<System> system) {
  const double priority = system->options().priority;
  if (std::isnan(priority)) misuse({"a system's priority must be a number"});
  if (system->options().runs_in_engine_loop && system->options().type == SystemType::Draw)
    misuse({"an engine's loop has no Draw pass, so only an Update system can have runs_in_engine_loop"});
  const auto priority_of = [](const Entry& entry) { return entry.system->options().priority; };
  entries_.insert(std::ranges::upper_bound(entries_, priority, {}, priority_of),
                  {std::move(system), 2U << added_count_++ % (SlotState::system_bits - 1)});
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

std::vector<const System*> Schedule::systems() const {
  std::vector<const System*> systems;
  for (const SystemType type : {SystemType::Update, SystemType::Draw}) {
    for (const Entry& entry : entries_) {
      if (entry.system->options().type == type && !entry.removed) systems.push_back(entry.system.get());
    }
    if (type == SystemType::Update) systems.push_back(clean_up_.system.get());
  }
  return systems;
}

void Schedule::run_pass(SystemType type, const Frame& frame) {
  choose_pass([type](const SystemOptions& options) { return options.type == type; });
  run({&System::preupdate, &System::update, &System::postupdate}, frame);
}

void Schedule::begin_engine_pass(const Frame& frame) {
  choose_pass(is_engine_system);
  for (Entry& entry : entries_) entry.awaits_postupdate = false;
  for (Entry* entry : pass_) entry->awaits_postupdate = true;
  run({&System::preupdate, &System::update}, frame, /*ends_pass=*/false);
}

void Schedule::end_engine_pass(const Frame& frame) {
  // Rebuild the list, since the engine may have removed a system.
  pass_.clear();
  for (Entry& entry : entries_) {
    if (std::exchange(entry.awaits_postupdate, false)) pass_.push_back(&entry);
  }
  run({&System::postupdate}, frame);
}

void Schedule::run_clean_up(const Frame& frame) {
  clean_up_.time = {};
  pass_.assign(1, &clean_up_);
  run({&System::preupdate, &System::update, &System::postupdate}, frame);
}

void Schedule::run(std::initializer_list<Hook> hooks, const Frame& frame, bool ends_pass) {
  using Timer = std::chrono::steady_clock;
  run_hooks([&] {
    const bool is_timed = !timers.empty();
    Timer::time_point last = is_timed ? Timer::now() : Timer::time_point{};
    for (const Hook hook : hooks) {
      for (Entry* entry : pass_) {
        WorldAccess::replicator(world_).enter_system(entry->bit);
        std::invoke(hook, *entry->system, world_, frame);
        if (!is_timed) continue;
        const Timer::time_point now = Timer::now();
        entry->time += now - std::exchange(last, now);
      }
    }
    if (!is_timed || !ends_pass) return;
    // NOLINTNEXTLINE(modernize-loop-convert): a subscriber that hears of the clean-up may run a frame
    for (std::size_t index = 0; index < pass_.size(); ++index)
      timers.call(world_, {*pass_[index]->system, pass_[index]->time});
  });
}

void Schedule::clear() {
  for (Entry& entry : entries_) entry.removed = true;
  if (hook_depth_ == 0) drop_removed_systems();
}

void Schedule::initialize_new_systems(bool only_engine_systems) {
  run_hooks([&] {
    const auto is_new = [only_engine_systems](const Entry& entry) {
      return !entry.initialized && !entry.removed &&
             (!only_engine_systems || is_engine_system(entry.system->options()));
    };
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
