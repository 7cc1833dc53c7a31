#include <mayfly/testing.h>

#include <vector>

#include "game.mayfly.h"

namespace game::quic_page {

void lose_all_datagrams() {
  mayfly::testing::Rig rig{game::schema(), {.url = "quic://127.0.0.1:0"}};
  mayfly::Client& client = rig.join();
  rig.link(client).set_datagram_fate([] { return std::vector<mayfly::Duration>{}; });  // No copy arrives.
}

}  // namespace game::quic_page
