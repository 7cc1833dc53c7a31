#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <tuple>
#include <utility>

#include "signals.h"

namespace mayfly::detail {
namespace {

using Handler = void (*)(int);

/// Leaves a signal alone if it is already handled or ignored, as under nohup. Returns the earlier handler.
Handler handle_if_default(int signal, Handler handler) {
  const Handler earlier = std::signal(signal, handler);
  if (earlier != SIG_DFL) std::ignore = std::signal(signal, earlier);
  return earlier;
}

class Removal {
 public:
  Removal(std::string file, std::string folder) : file_(std::move(file)), folder_(std::move(folder)) {
    active = this;
    for (std::size_t index = 0; index < ending_signals.size(); ++index)
      earlier_handlers_[index] = handle_if_default(ending_signals[index], remove_and_end);
  }
  Removal(const Removal&) = delete;
  Removal& operator=(const Removal&) = delete;
  ~Removal() {
    for (std::size_t index = 0; index < ending_signals.size(); ++index)
      std::ignore = std::signal(ending_signals[index], earlier_handlers_[index]);
    active = nullptr;
  }

 private:
  static constexpr std::array ending_signals{SIGHUP, SIGINT, SIGTERM};
  static inline std::atomic<const Removal*> active = nullptr;

  static void remove_and_end(int signal) {
    if (const Removal* removal = active) {
      unlink(removal->file_.c_str());
      rmdir(removal->folder_.c_str());
    }
    std::ignore = std::signal(signal, SIG_DFL);
    std::ignore = std::raise(signal);
  }

  std::string file_;
  std::string folder_;
  std::array<Handler, ending_signals.size()> earlier_handlers_{};
};

}  // namespace

std::span<const int> reload_signals() {
  static constexpr std::array signals{SIGHUP};
  return signals;
}

NamedSignal flight_recorder_signal() { return {SIGUSR1, "SIGUSR1"}; }

void ignore_file_size_signal() { std::ignore = std::signal(SIGXFSZ, SIG_IGN); }

void ignore_incidental_signals() {
  ignore_file_size_signal();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGUSR1, SIGHUP}) handle_if_default(signal, SIG_IGN);
}

Registration raise_for_console_events(std::span<const int> /*watched*/) { return nullptr; }

Registration remove_on_ending_signal(std::string file, std::string folder) {
  return std::make_shared<Removal>(std::move(file), std::move(folder));
}

}  // namespace mayfly::detail
