#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/story.h"
#include "watch/console.h"
#include "watch/watcher.h"

namespace mayfly {

/// A server with two compiled clients, and the `mayfly` command on another machine.
class ToolStory : public Story {
 protected:
  using Lines = std::vector<std::string>;

  ToolStory() : Story({.authenticate = grant_what_is_asked}) {}

  void start(tool::WatchOptions options, bool as_console = false) {
    options.client.url = server.url();
    const auto complain = [this](const std::string& line) { complaints.push_back(line); };
    watcher = std::make_unique<tool::Watcher>(
        detail::add_machine(rig), std::move(options),
        tool::Printers{[this](const std::string& line) { lines.push_back(line); }, complain});
    if (as_console) console = std::make_unique<tool::Console>(*watcher, complain);
    ASSERT_TRUE(run_until([this] { return watcher->synchronized() || watcher->outcome(); }));
  }

  void tick(int count = 1) {
    for (; count > 0; --count) {
      rig.tick();
      console ? console->step() : watcher->step();
    }
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& done) {
    for (int ticks = 0; ticks < 1000 && !done(); ++ticks) tick();
    return done();
  }

  /// What has been printed since the last call and in a few more ticks, each from its "entity" on.
  Lines news() {
    tick(6);
    Lines result;
    for (const std::string& line : std::exchange(lines, {})) result.push_back(line.substr(line.find(", ") + 2));
    return result;
  }

  /// A line as news() gives it. `rest` is the value and what follows it.
  static std::string line(std::uint64_t entity, const std::string& kind, const std::string& type,
                          const std::string& rest) {
    return "\"entity\": " + (entity != 0 ? std::to_string(entity) : "null") + ", \"kind\": \"" + kind +
           "\", \"type\": " + (type.empty() ? "null" : '"' + type + '"') + ", \"value\": " + rest + "}";
  }

  Entity tools_connection() {
    Entity last;
    for (const auto& [entity, connection] : world.query<Connection>()) {
      if (connection.identity.name == "tool") last = entity;
    }
    return last;
  }

  Lines lines;
  Lines complaints;
  std::unique_ptr<tool::Watcher> watcher;
  std::unique_ptr<tool::Console> console;
};

}  // namespace mayfly
