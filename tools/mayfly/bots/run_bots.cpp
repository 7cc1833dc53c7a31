#include <iostream>

#include "bot_group.h"
#include "bot_options.h"
#include "flags/exit_status.h"
#include "net/conditioner.h"
#include "net/descriptor_limit.h"

namespace mayfly::tool {

int run_bots(const BotOptions& options, bool as_json) {
  ClientOptions first = options.client;
  if (!options.tokens.empty()) first.token = options.tokens.front();
  Result<detail::Destination> destination = detail::Destination::make(first.url, first);
  if (!options.tokens.empty() && options.tokens.size() < options.count) {
    destination = Error{ErrorCode::InvalidArgument, "each bot needs a token of its own, and there are " +
                                                        std::to_string(options.tokens.size()) +
                                                        "; `mayfly token --count` makes more"};
  }
  if (!destination) {
    std::cerr << destination.error().message << '\n';
    return detail::usage_status;
  }
  // Each bot needs a socket. If the limit cannot be raised, the report shows the failures.
  detail::raise_descriptor_limit();
  const std::unique_ptr<detail::Network> network =
      detail::with_conditions(detail::make_socket_network(), first.link_conditions);
  BotGroup bots(*network, std::move(*destination), options);
  const detail::Registration signals = network->watch_signals(detail::stop_signals, [&bots] { bots.leave(); });
  while (!bots.is_over()) {
    bots.step();
    network->poll_until(network->now() + std::chrono::microseconds{500});
  }
  std::cout << (as_json ? to_json_line(bots.stats()) : to_table(bots.stats())) << std::flush;
  if (!std::cout) std::cerr << "cannot write the report\n";
  return std::cout && bots.stats().failures.empty() ? 0 : 1;
}

}  // namespace mayfly::tool
