#pragma once

#include <mayfly/client.h>

#include <random>
#include <stop_token>
#include <string>
#include <vector>

namespace fleet {

// Buys an item in a lobby, plays a match, and repeats. It prints a line of JSON for each of the two.
class Bot {
 public:
  // Any of the `hosts` will send it to the right one.
  Bot(std::string name, std::vector<std::string> hosts, const mayfly::ClientOptions& options);

  void run(const std::stop_token& stop);

 private:
  mayfly::Result<> enter(const std::string& room_type);
  mayfly::Result<> shop();
  mayfly::Result<> play();

  std::string name_;
  std::vector<std::string> hosts_;
  mayfly::Client client_;
  std::mt19937_64 random_{std::random_device()()};
  // Kept until the purchase is confirmed, since a failure leaves its outcome unknown.
  std::string receipt_;
};

}  // namespace fleet
