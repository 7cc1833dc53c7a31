#pragma once

#include <functional>
#include <string>

#include "excerpt.h"
#include "lines/line_choice.h"
#include "mayfly/server_options.h"

// The subcommands for captures. They throw CaptureError.

namespace mayfly::tool {

struct Terminal {
  /// A line comes without its line end. False means that nobody is reading any more.
  std::function<bool(const std::string& line)> print;
  /// For people. The text is safe to print.
  std::function<void(const std::string& text)> warn;
  /// How far through a file the reading is, from 0 to 1.
  std::function<void(double)> progress{};
};

void print_info(const std::string& file, bool as_json, const Terminal& terminal);
void print_lines(const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal);
/// After the tick `to`, or else the last.
void print_state(const Excerpt& excerpt, const Terminal& terminal);
/// Returns whether they differ.
bool print_difference(const std::string& first, const std::string& second, bool as_json, const Terminal& terminal);
void cut(const Excerpt& excerpt, const std::string& output, const Terminal& terminal);

/// Gives a command the standard streams, and reports what it throws.
int run_on_captures(const std::function<int(const Terminal&)>& command, int failure_status = 1);
/// Until SIGINT or SIGTERM.
void serve(const Excerpt& excerpt, const ServerOptions& options, double speed, const Terminal& terminal);

}  // namespace mayfly::tool
