#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connector/connector.h"
#include "lines/tick_printer.h"
#include "mayfly/core/result.h"
#include "net/network.h"
#include "watch_options.h"

namespace mayfly::tool {

struct Printers {
  detail::TickPrinter::Print print;
  /// Prints a message for the user. The text is already escaped.
  detail::TickPrinter::Print print_error;
};

/// A client without a schema of its own, which prints what it receives. Releases authority as soon as the server asks.
class Watcher {
 public:
  /// Starts to connect.
  Watcher(std::unique_ptr<detail::Network> network, WatchOptions options, Printers printers);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Prints what has arrived. Never waits for the network. Between steps, a thread keeps the connection alive.
  void step();
  /// Sleeps until data arrives, or for at most `longest`.
  void wait(Duration longest);
  void leave();
  /// `on_signal` may be called from another thread.
  void watch_signals(std::function<void()> on_signal);

  /// Set when the session ends. Success means that this client left or the server shut down.
  [[nodiscard]] const std::optional<Result<>>& outcome() const { return outcome_; }

  // The rest is for Console.

  /// Called after each tick has been printed.
  std::function<void(const detail::ChangeSet&)> on_changes;

  /// Returns the frame's number. Its requests become pending in the session.
  std::uint64_t send(wire::PeerFrame frame);
  /// Tells the server that this worker is still running frames.
  void pulse();
  [[nodiscard]] std::uint64_t unapplied_frames();
  [[nodiscard]] TimePoint now() const;
  [[nodiscard]] bool synchronized() const { return synchronized_at_ != 0; }
  [[nodiscard]] detail::ClientSession& session() { return connector_.session(); }
  /// Null until the handshake is over.
  [[nodiscard]] detail::TickPrinter* printer() { return printer_.get(); }

 private:
  void begin();
  void print(const detail::ChangeSet& changes);
  void prompt_tick();

  WatchOptions options_;
  Printers printers_;
  detail::Connector connector_;
  detail::Registration signals_;
  std::unique_ptr<detail::TickPrinter> printer_;
  std::optional<Result<>> outcome_;

  std::uint64_t synchronized_at_ = 0;
  TimePoint last_sent_{};
  bool is_behind_ = false;
  /// The requested number of ticks has been printed.
  bool is_done_ = false;
};

}  // namespace mayfly::tool
