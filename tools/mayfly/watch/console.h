#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "console_line.h"
#include "watcher.h"

namespace mayfly::tool {

/// Carries out lines of JSON, in order and one frame each, through a watcher's connection.
class Console {
 public:
  /// `watcher` must outlive it.
  Console(Watcher& watcher, detail::TickPrinter::Print print_error);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { watcher_.on_changes = nullptr; }

  /// Input is only taken as fast as it is carried out.
  [[nodiscard]] bool wants_input() const { return lines_.empty() && !input_ended_; }
  /// Any piece of the input.
  void feed(std::string_view bytes);
  /// It will leave once all that it has sent has been applied and answered.
  void end_input();

  /// Steps the watcher too.
  void step();

  /// Whether a line was bad, was refused, got another status than Success, or was cut off by the connection's end.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct SentWrite {
    std::uint64_t line;
    std::uint64_t entity;
    std::uint32_t component;
  };

  /// False means that it has to wait.
  bool run_line(std::string_view text);
  [[nodiscard]] bool overtakes_a_write(const wire::PeerFrame& frame) const;
  void send(const wire::PeerFrame& frame);
  void handle(const detail::ChangeSet& changes);
void report(const detail::CommandResult& result);
  void expire();
  void report_unfinished();
  void fail(std::uint64_t line, const std::string& cause);

  Watcher& watcher_;
/// Its own requests. Each has its line's number as its id.
detail::PendingRequests& pending_;
  detail::TickPrinter::Print print_error_;

  std::string partial_line_;
  std::deque<std::string> lines_;
  /// Of the first of `lines_`.
  std::uint64_t line_number_ = 1;
  bool input_ended_ = false;
  bool failed_ = false;

  /// By frame.
  std::map<std::uint64_t, SentWrite> writes_;
  
  OpenRequests requests_;
  /// When it last did or heard something that authority or a request may follow from.
  TimePoint last_cause_{};
};

}  // namespace mayfly::tool
