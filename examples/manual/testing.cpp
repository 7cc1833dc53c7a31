#include <mayfly/testing.h>

#include <chrono>

#include "game.mayfly.h"

namespace game::testing_page {

using namespace std::chrono_literals;

bool a_distant_client_gets_the_world() {
  mayfly::testing::Rig rig{game::schema()};
  mayfly::Client& client = rig.join();
  rig.link(client).set_latency(80ms);

  rig.server().world().spawn(Health{.current = 100});
  rig.run_for(10s);
  return rig.differences(client).empty();
}

}  // namespace game::testing_page
