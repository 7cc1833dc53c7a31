#include <mayfly/client.h>

#include <iostream>

#include "game.mayfly.h"

namespace game::api_page {

int main() {
  mayfly::Client client{game::schema(), {.url = "tcp://127.0.0.1:7777", .loop = {.frames_per_second = 60}}};
  const mayfly::Result<> outcome = client.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}

}  // namespace game::api_page
