
#include <iostream>

#include "base/files.h"
#include "commands.h"
#include "flags/exit_status.h"
#include "net/conditioner.h"
#include "replay_server.h"
#include "terminal/progress_bar.h"
#include "terminal/standard_streams.h"

namespace mayfly::tool {

int run_on_captures(const std::function<int(const Terminal&)>& command, int failure_status) {
  const std::atomic<bool> never = false;
  Output output(never);
  ProgressBar bar;
  const bool prints_beside_bar = detail::is_terminal(stdout);
  const auto print = [&](const std::string& line) {
    if (prints_beside_bar) bar.erase();
    output.print(line);
    if (prints_beside_bar) output.flush();
    return !output.closed();
  };
  const auto warn = [&](const std::string& text) {
    bar.erase();
    output.flush();
    std::cerr << text + '\n';
  };
  try {
    const int status = command({print, warn, [&bar](double fraction) { bar.show(fraction); }});
    output.flush();
    if (output.error() == 0) return status;
    warn("cannot write the output: " + std::generic_category().message(output.error()));
  } catch (const detail::ErrorException& failure) {
    warn(failure.what());
    if (failure.error().code == ErrorCode::InvalidArgument) return detail::usage_status;
  } catch (const std::exception& failure) {
    warn(failure.what());
  }
  return failure_status;
}

void serve(const Excerpt& excerpt, const ServerOptions& options, double speed, const Terminal& terminal) {
  constexpr Duration step_period = std::chrono::milliseconds{2};
  const std::unique_ptr<detail::Network> network =
      detail::with_conditions(detail::make_socket_network(), options.link_conditions);
  bool is_stopped = false;
  const detail::Registration signals =
      network->watch_signals(detail::stop_signals, [&is_stopped] { is_stopped = true; });
  ReplayServer replay_server(*network, options, excerpt, speed, terminal);
  while (!is_stopped) {
    replay_server.step();
    network->poll_until(network->now() + step_period);
  }
}

}  // namespace mayfly::tool
