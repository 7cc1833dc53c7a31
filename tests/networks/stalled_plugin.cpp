#include <future>

#include "net/network.h"
#include "networks/mock_resolver.h"

/// Starts a look-up that calls `stall`, and destroys its link and its network meanwhile.
extern "C" void abandon_look_up(void (*stall)()) {
  const auto has_begun = std::make_shared<std::promise<void>>();
  mayfly::test::set_name_server([=](const std::string& /*name*/, mayfly::test::Family /*family*/) {
    has_begun->set_value();
    stall();
    return std::vector<std::string>{"127.0.0.1"};
  });
  const auto network = mayfly::detail::make_socket_network();
  const auto link = network->connect({"tcp", "stalled.test", 1});
  has_begun->get_future().wait();
}
