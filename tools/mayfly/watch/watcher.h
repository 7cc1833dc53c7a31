#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lines/tick_printer.h"
#include "mayfly/core/result.h"
#include "net/network.h"
#include "watch_options.h"

namespace mayfly::detail {
class Connector;
}

namespace mayfly::tool {

struct Printers {
  detail::TickPrinter::Print print;
  /// For people. The text is safe to print.
  detail::TickPrinter::Print print_error;
};

/// A client with no schema of its own, which prints what it is sent. It gives up authority as soon as it is asked to.
class Watcher {
 public:
  /// Starts to connect.
  Watcher(std::unique_ptr<detail::Network> network, WatchOptions options, Printers printers);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Prints what has come, and never blocks. Between steps, a thread keeps the connection alive.
  void step();
  /// Sleeps until something comes, for `longest` at most.
  void wait(Duration longest);
  void leave();
  /// `on_signal` may be called from another thread.
  void watch_signals(std::function<void()> on_signal);

  /// Set once it is over. That is a success if this client left or the server shut down.
  [[nodiscard]] const std::optional<Result<>>& outcome() const { return outcome_; }

  // The rest is for a console.

  /// Called after each tick has been printed.
  std::function<void(const wire::Tick&)> on_tick;

  /// Returns the frame's number.
  std::uint64_t send(wire::PeerFrame frame);
  /// Shows the server that a worker is stepping.
  void pulse();
  [[nodiscard]] std::uint64_t unapplied_frames() const { return sent_frame_ - applied_frame_; }
  [[nodiscard]] TimePoint now() const;
  [[nodiscard]] bool synchronized() const { return synchronized_at_ != 0; }
  /// Null until it has been let in. A row of its replica has an epoch while this client may write it.
  [[nodiscard]] detail::TickPrinter* printer() { return printer_.get(); }

 private:
  void begin();
  bool receive(wire::Tick& tick);
  void follow(const wire::Tick& tick);
  void follow_authority(const wire::Tick& tick);
  void ask_for_the_time();
  /// With this reason, unless the stream has ended for another.
  void end(const Disconnected& reason);

  WatchOptions options_;
  Printers printers_;
  std::unique_ptr<detail::Connector> connector_;
  detail::Registration signals_;
  std::unique_ptr<detail::TickPrinter> printer_;
  std::optional<Result<>> outcome_;

  std::uint64_t sent_frame_ = 0;
  std::uint64_t applied_frame_ = 0;
  std::uint64_t synchronized_at_ = 0;
  TimePoint last_sent_{};
  bool is_behind_ = false;
};

}  // namespace mayfly::tool
