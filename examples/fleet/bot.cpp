#include "bot.h"

#include <iostream>
#include <nlohmann/json.hpp>
#include <syncstream>
#include <thread>

#include "fleet.mayfly.h"

namespace fleet {
namespace {

using namespace std::chrono_literals;

void print(const nlohmann::json& line) { std::osyncstream(std::cout) << line << '\n' << std::flush; }

mayfly::Error failure(std::string message) { return {mayfly::ErrorCode::Unavailable, std::move(message)}; }

}  // namespace

Bot::Bot(std::string name, std::vector<std::string> hosts, const mayfly::ClientOptions& options)
    : name_(std::move(name)), hosts_(std::move(hosts)), client_(schema(), options) {}

void Bot::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    mayfly::Result<> outcome = shop();
    if (outcome) outcome = play();
    if (outcome) continue;
    print({{"player", name_}, {"failed", outcome.error().message}});
    std::this_thread::sleep_for(300ms);
  }
}

mayfly::Result<> Bot::enter(const std::string& room_type) {
  const std::string& host = hosts_[random_() % hosts_.size()];
  if (auto begun = client_.join({.type = room_type, .create = mayfly::CreateRoom::IfNone}, host); !begun) return begun;
  return client_.run_until([this] { return client_.synchronized(); });
}

mayfly::Result<> Bot::shop() {
  if (auto entered = enter("lobby"); !entered) return entered;
  if (receipt_.empty()) receipt_ = std::to_string(random_());
  const auto answer = client_.ask<Buy>({receipt_});
  // A player with too few coins earns some in the next match.
  if (answer.status == mayfly::CommandStatus::ApplicationError) return {};
  if (!answer.ok()) return failure(answer.message);
  print({{"player", name_}, {"bought", std::exchange(receipt_, {})}});
  return {};
}

mayfly::Result<> Bot::play() {
  if (auto entered = enter("match"); !entered) return entered;
  const std::string room = client_.room()->name;
  if (const auto die = client_.ask<Roll>({}); !die.ok()) return failure(die.message);
  std::string winner;
  const mayfly::Result<> finished = client_.run_until([&] {
    for (auto [entity, match] : client_.world().query<Match>()) winner = match.winner;
    return !winner.empty();
  });
  if (finished) print({{"player", name_}, {"match", room}, {"winner", winner}});
  return finished;
}

}  // namespace fleet
