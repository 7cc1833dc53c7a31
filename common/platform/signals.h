#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/registration.h"

namespace mayfly::detail {

/// Those that ask a server to read its keys again. Windows has none.
std::span<const int> reload_signals();

struct NamedSignal {
  int number;
  std::string_view name;
};
/// The one on which Mayfly's programs save their flight recorder.
NamedSignal flight_recorder_signal();

/// Makes a write past the limit on a file's size fail, instead of killing the process.
void ignore_file_size_signal();
/// Also keeps a closed pipe, and the signals above while nothing handles them, from killing a server.
void ignore_incidental_signals();

/// On Windows, raises one of `watched` for the console's other events than Ctrl-C, which the C library makes SIGINT.
/// Closing the console is SIGTERM. So is Ctrl-Break, unless SIGBREAK is being watched.
[[nodiscard]] Registration raise_for_console_events(std::span<const int> watched);

/// Removes the file, and then its folder, if a signal ends the process while the registration lives. Only one may exist
/// at a time. Null on Windows, which cannot remove a file that SQLite has open.
[[nodiscard]] Registration remove_on_ending_signal(std::string file, std::string folder);

}  // namespace mayfly::detail
