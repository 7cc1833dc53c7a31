#pragma once

#include <mayfly/common.h>

#include <map>
#include <string>

namespace market {

// Says which trader a connection plays. It is not in the schema, so it stays on the server.
struct Seat {
  mayfly::Entity trader;
};

// Gives each player who connects a Seat, and a newcomer something to trade with.
class Traders : public mayfly::System {
 public:
  void initialize(mayfly::World& world) override;
  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  std::map<std::string, mayfly::Entity> by_name_;
};

}  // namespace market
