// Usage: world-bots URL... Twelve bots roam and pay whomever they meet, until the program is killed. Each payment that
// a server has confirmed is printed as a line of JSON.
#include <mayfly/client.h>

#include <iostream>
#include <syncstream>
#include <thread>
#include <vector>

#include "rules.h"

namespace roam {
namespace {

using namespace std::chrono_literals;

class Bot final : public mayfly::System {
 public:
  Bot(std::string name, double angle) : name_(std::move(name)), angle_(angle) {}

  void update(mayfly::World& world, const mayfly::Frame& frame) override {
    for (auto [player, position] : world.query<mayfly::Write<mayfly::Position>>()) walk(position, angle_, frame.dt);
    for (auto [sender, responses] : world.query<mayfly::CommandResponses<Pay>>()) {
      for (const auto& response : responses) {
        if (response.ok())
          std::osyncstream(std::cout) << R"({"name":")" << name_ << R"(","payments":)" << response.response.payments
                                      << "}\n"
                                      << std::flush;
      }
    }
    if (frame.time < next_payment_) return;
    next_payment_ = frame.time + 1s;
    for (auto [entity, wallet] : world.query<Wallet>()) {
      if (wallet.name == name_) continue;
      world.request<Pay>({world.id_of(entity).value});
      break;
    }
  }

 private:
  std::string name_;
  double angle_;
  mayfly::Seconds next_payment_{};
};

// A client finds another server by itself. This loop is for when all those that it has heard of are gone.
void play(int number, const std::vector<std::string>& urls) {
  const std::string name = "bot" + std::to_string(number);
  for (std::size_t attempt = number;; ++attempt) {
    mayfly::Client client(
        schema(), {.url = urls[attempt % urls.size()], .join_payload = name, .timeout = 2s, .handle_signals = false});
    client.scene().add_system<Bot>(name, number * 0.5);
    if (const mayfly::Result<> played = client.run(); !played)
      std::osyncstream(std::cerr) << name << ": " << played.error().message << '\n';
    std::this_thread::sleep_for(300ms);
  }
}

}  // namespace
}  // namespace roam

int main(int argc, char** argv) {
  const std::vector<std::string> urls(argv + 1, argv + argc);
  if (urls.empty() || urls.front().starts_with('-')) {
    std::cerr << "Usage: world-bots URL...\n";
    return 2;
  }
  std::vector<std::jthread> bots;
  for (int number = 1; number <= 12; ++number) bots.emplace_back(roam::play, number, urls);
}
