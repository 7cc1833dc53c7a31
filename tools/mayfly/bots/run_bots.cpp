#include <sys/resource.h>

#include <iostream>

#include "bots/swarm.h"
#include "commands.h"

namespace mayfly::tool {

int run_bots(const SwarmOptions& options, bool as_json) {
  const Result<detail::Url> url = detail::Url::parse(options.url);
  if (!url) {
    std::cerr << url.error().message << '\n';
    return usage_status;
  }
  // Each bot has a socket. If the limit stays too low, the report says so.
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }

  const std::unique_ptr<detail::Network> network = detail::make_socket_network();
  Swarm swarm(*network, *url, options);
  const detail::Registration signals = network->watch_signals(detail::stop_signals, [&swarm] { swarm.leave(); });
  while (!swarm.is_over()) {
    swarm.step();
    network->poll_until(network->now() + std::chrono::microseconds{500});
  }
  std::cout << (as_json ? to_json_line(swarm.tally()) : to_table(swarm.tally())) << std::flush;
  if (!std::cout) std::cerr << "cannot write the report\n";
  return std::cout && swarm.tally().failures.empty() ? 0 : 1;
}

}  // namespace mayfly::tool
