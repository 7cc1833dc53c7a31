#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "console_line.h"
#include "watcher.h"

namespace mayfly::tool {

/// Executes lines of JSON in order, one frame per line, over a watcher's connection.
class Console {
 public:
  /// `watcher` must outlive the console.
  Console(Watcher& watcher, detail::TickPrinter::Print print_error);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { watcher_.on_changes = nullptr; }

  /// Backpressure: true only when every line read so far has been executed.
  [[nodiscard]] bool wants_input() const { return lines_.empty() && !input_ended_; }
  /// `bytes` need not be whole lines.
  void feed(std::string_view bytes);
  /// The console disconnects once everything sent has been applied and answered.
  void end_input();

  /// Steps the watcher too.
  void step();

  /// Whether any line was invalid, was refused, got a status other than Success, or was cut off by a disconnect.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct SentWrite {
    std::uint64_t line;
    std::uint64_t entity;
    std::uint32_t component;
  };

  /// Returns false if the line must wait.
  bool run_line(std::string_view text);
  [[nodiscard]] bool has_write_in_flight(const wire::PeerFrame& frame) const;
  void send(const wire::PeerFrame& frame);
  void handle(const detail::ChangeSet& changes);
  void report(const detail::CommandResult& result);
  void expire();
  void report_unfinished();
  void fail(std::uint64_t line, const std::string& cause);

  Watcher& watcher_;
  /// The console's outgoing requests. A request's id is its line number.
  detail::PendingRequests& pending_;
  detail::TickPrinter::Print print_error_;

  std::string partial_line_;
  std::deque<std::string> lines_;
  /// The number of the first line in `lines_`.
  std::uint64_t line_number_ = 1;
  bool input_ended_ = false;
  bool failed_ = false;

  /// By frame number.
  std::map<std::uint64_t, SentWrite> writes_;

  OpenRequests requests_;
  /// The time of the last send, response or synchronization. Authority or a request may follow within `max_wait`.
  TimePoint last_cause_{};
};

}  // namespace mayfly::tool
