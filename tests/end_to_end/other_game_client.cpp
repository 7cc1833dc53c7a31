#include <iostream>

#include "mayfly/client.h"
#include "other_game.mayfly.h"

int main(int /*argc*/, char** argv) {
  mayfly::Client client{other_game::schema(), {.url = argv[1], .join_payload = "stranger"}};
  const mayfly::Result<> outcome = client.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
