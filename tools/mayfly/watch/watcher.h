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
#include "connector/connector.h"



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
  std::function<void(const detail::ChangeSet&)> on_changes;

  /// Returns the frame's number. Its requests become pending in the session.
  std::uint64_t send(wire::PeerFrame frame);
  /// Shows the server that a worker is stepping.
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
/// It has printed as many ticks as it was asked to.
bool is_done_ = false;
};

}  // namespace mayfly::tool
