#include <mayfly/client.h>

#include <CLI/CLI.hpp>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "arena.mayfly.h"
#include "bot.h"
#include "flag_system.h"
#include "report.h"

namespace {

/// Returns the bot's report.
mayfly::Result<std::string> play(const std::string& url, const std::string& name) {
  mayfly::Client client{arena::schema(), {.url = url, .join_payload = name}};
  client.scene().add_system<arena::Bot>(static_cast<std::uint32_t>(std::hash<std::string>{}(name)));
  client.scene().add_system<arena::FlagSystem>();
  const arena::Report& report = client.scene().add_system<arena::Report>(client);
  if (const mayfly::Result<> outcome = client.run(); !outcome) return outcome.error();
  return report.text();
}

}  // namespace

int main(int argc, char** argv) {
  std::string url = mayfly::ClientOptions{}.url;
  std::string name = "bot";
  int bot_count = 1;

  CLI::App app{"Bots that play in the arena until the match is over, and then say what they saw"};
  app.add_option("url", url, "The server")->capture_default_str();
  app.add_option("--name", name, "The player's name; several bots are numbered")->capture_default_str();
  app.add_option("--bots", bot_count, "How many to run")->capture_default_str()->check(CLI::Range(1, 200));
  CLI11_PARSE(app, argc, argv);

  std::vector<std::future<mayfly::Result<std::string>>> bots;
  for (int bot = 1; bot <= bot_count; ++bot) {
    bots.push_back(std::async(std::launch::async, play, url, bot_count > 1 ? name + "-" + std::to_string(bot) : name));
  }
  bool failed = false;
  for (auto& bot : bots) {
    const mayfly::Result<std::string> report = bot.get();
    if (report) {
      std::cout << *report;
    } else if (!std::exchange(failed, true)) {
      std::cerr << report.error().message << '\n';
    }
  }
  return failed ? 1 : 0;
}
