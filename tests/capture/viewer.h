#pragma once

#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "capture/container.h"
#include "capture/diary.h"
#include "capture/playback.h"
#include "capture/records.h"
#include "captures/commands.h"
#include "support/scratch_folder.h"

namespace mayfly {

/// A client that plays a capture, on a clock of its own.
struct Viewer {
  explicit Viewer(const std::string& file, const std::string& as = {}, const Schema& schema = game::schema())
      : client(schema, {.url = "replay://" + file, .loop = {.clock = clock}, .replay_as = as, .logger = log.logger()}),
        started(client.connect()) {}

  Replay& replay() { return *client.replay(); }
  World& world() { return client.world(); }
  const std::vector<Diary::Page>& keep_diary() { return client.scene().add_system<Diary>(client).pages; }

  void run_for(Duration duration, Duration step = 20ms) {
    for (; duration > 0s; duration -= step) {
      client.step();
      clock->advance(step);
    }
  }

  /// Includes the frame that has Disconnected.
  void play_to_end() {
    while (client.replay() != nullptr) run_for(20ms);
    run_for(60ms);
  }

  template <class Goal>
  void seek(Goal goal) {
    replay().pause();
    replay().seek(goal);
    client.step();
  }

  void step(std::int64_t frames) {
    replay().step(frames);
    client.step();
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Log log;
  Client client;
  Result<> started;
};

/// What a subcommand of `mayfly` says.
struct Transcript : tool::Terminal {
  Transcript()
      : Terminal{[this](const std::string& line) { return lines.push_back(line), true; },
                 [this](const std::string& text) { warnings.push_back(text); }} {}

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const std::string& line : lines) all += line + '\n';
    return all;
  }

  std::vector<std::string> lines;
  std::vector<std::string> warnings;
};

/// Leaves a capture in which Health::current of entity 1 is the number of the tick.
inline void record_counting(const std::string& file, int ticks, int flush_period = 0) {
  Rig rig(game::schema(), {.capture = {.file = file, .keyframe_period = 200ms}});
  World& world = rig.server().world();
  const Entity entity = world.spawn(Health{});
  for (int tick = 1; tick <= ticks; ++tick) {
    world.write<Health>(entity).current = tick;
    rig.tick();
    if (flush_period != 0 && tick % flush_period == 0) ASSERT_TRUE(rig.server().capture().flush());
  }
  ASSERT_TRUE(rig.server().capture().stop());
}

/// Copies a capture that starts from nothing, with changes that no peer would have made. The copy has no index.
inline void forge(const std::string& from, const std::string& to, const std::function<void(capture::Record&)>& change) {
  detail::Playback original(from);
  detail::ChunkPacker packer;
  std::string header;
  detail::append_record(header, capture::Record::kHeader, original.header());
  std::string records;
  detail::append_record(records, capture::Record::kKeyframe, capture::Keyframe{});
  while (const capture::Record* record = original.next()) {
    capture::Record changed = *record;
    change(changed);
    detail::append_record(records, changed);
  }
  std::ofstream(to, std::ios::binary) << detail::capture_lead() << packer.pack(header) << packer.pack(records);
}

/// 0 if there is no such entity.
inline int count_in(const World& world) {
  const Health* health = world.find<Health>(world.entity_with({1}));
  return health != nullptr ? health->current : 0;
}

}  // namespace mayfly
