#include <atomic>
#include <chrono>
#include <iostream>
#include <system_error>

#include "console.h"
#include "flags/exit_status.h"
#include "terminal/standard_streams.h"
#include "watch_options.h"
#include "watcher.h"

namespace mayfly::tool {
namespace {

/// The polling period for input and for a closed pipe. Network traffic wakes the loop at once.
constexpr Duration poll_period = std::chrono::milliseconds{10};

void print_error(const std::string& text) { std::cerr << text + '\n'; }

/// A watcher on real sockets and the standard streams.
class Program {
 public:
  explicit Program(const WatchOptions& options)
      : watcher_(detail::make_socket_network(), options,
                 {[this](const std::string& line) { output_.print(line); }, print_error}) {
    watcher_.watch_signals([this] { interrupted_ = true; });
  }

  template <class Step>
  int run(Step step) {
    while (!watcher_.outcome()) {
      if (interrupted_ || output_.closed()) watcher_.leave();
      step();
      output_.flush();
      if (!watcher_.outcome()) watcher_.wait(poll_period);
    }
    if (output_.error() != 0) {
      print_error("cannot write the output: " + std::generic_category().message(output_.error()));
      return 1;
    }
    const Result<>& outcome = *watcher_.outcome();
    return outcome ? 0 : detail::report(outcome.error());
  }

  Watcher& watcher() { return watcher_; }

 private:
  std::atomic<bool> interrupted_ = false;
  Output output_{interrupted_};
  Watcher watcher_;
};

}  // namespace

int watch(const WatchOptions& options) {
  Program program(options);
  return program.run([&] { program.watcher().step(); });
}

int console(const WatchOptions& options) {
  Program program(options);
  Console console(program.watcher(), print_error);
  const int status = program.run([&] {
    if (console.wants_input()) {
      const std::optional<std::string> bytes = read_input();
      bytes ? console.feed(*bytes) : console.end_input();
    }
    console.step();
  });
  return status == 0 && console.failed() ? 1 : status;
}

}  // namespace mayfly::tool
