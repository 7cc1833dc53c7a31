#pragma once

#include <functional>
#include <string>

#include "excerpt.h"
#include "lines/line_choice.h"
#include "mayfly/server_options.h"

// The subcommands for captures. They throw CaptureError.

namespace mayfly::tool {

struct Terminal {
  /// `line` has no newline. Returns false once the output is closed.
  std::function<bool(const std::string& line)> print;
  /// Prints a warning. The text is already escaped.
  std::function<void(const std::string& text)> warn;
  /// Reports the fraction of the file read, from 0 to 1.
  std::function<void(double)> progress{};
};

void print_info(const std::string& file, bool as_json, const Terminal& terminal);
void print_lines(const Excerpt& excerpt, const LineChoice& choice, const Terminal& terminal);
/// Prints the world after tick `to`, or after the last tick.
void print_state(const Excerpt& excerpt, const Terminal& terminal);
/// Returns whether the captures differ.
bool print_difference(const std::string& first, const std::string& second, bool as_json, const Terminal& terminal);
void cut(const Excerpt& excerpt, const std::string& output, const Terminal& terminal);

/// Runs `command` on the standard streams, and prints any error that it throws.
int run_on_captures(const std::function<int(const Terminal&)>& command, int failure_status = 1);
/// Runs until SIGINT or SIGTERM.
void serve(const Excerpt& excerpt, const ServerOptions& options, double speed, const Terminal& terminal);

}  // namespace mayfly::tool
