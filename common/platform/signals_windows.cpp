#include <windows.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "signals.h"

namespace mayfly::detail {
namespace {

std::atomic<int> break_watchers = 0;
std::atomic<int> termination_watchers = 0;
/// While a handler runs, SetConsoleCtrlHandler() blocks, and the one for closing never returns.
std::atomic<bool> is_closing = false;

// Windows calls it on a new thread.
BOOL WINAPI handle_console_event(DWORD event) {
  if (event == CTRL_BREAK_EVENT && break_watchers > 0) return std::raise(SIGBREAK) == 0;
  const bool closes = event == CTRL_CLOSE_EVENT || event == CTRL_SHUTDOWN_EVENT;
  if (closes) is_closing = true;
  if ((!closes && event != CTRL_BREAK_EVENT) || termination_watchers == 0) return FALSE;
  std::raise(SIGTERM);
  // The process ends when this returns, or else after five seconds, so let main() finish first.
  if (closes) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::span<const int> reload_signals() { return {}; }

NamedSignal flight_recorder_signal() { return {SIGBREAK, "Ctrl-Break"}; }

// Windows has none of these signals.
void ignore_file_size_signal() {}
void ignore_incidental_signals() {}

// The newest handler is asked first, so this one comes before the C library's, which would make SIGBREAK of every
// event.
Registration raise_for_console_events(std::span<const int> watched) {
  const auto breaks = static_cast<int>(std::ranges::count(watched, SIGBREAK));
  const auto terminations = static_cast<int>(std::ranges::count(watched, SIGTERM));
  if (breaks + terminations == 0) return nullptr;
  break_watchers += breaks;
  termination_watchers += terminations;
  if (!is_closing) SetConsoleCtrlHandler(handle_console_event, TRUE);
  return {nullptr, [=](void* /*nothing*/) {
            break_watchers -= breaks;
            termination_watchers -= terminations;
            if (!is_closing) SetConsoleCtrlHandler(handle_console_event, FALSE);
          }};
}

Registration remove_on_ending_signal(std::string /*file*/, std::string /*folder*/) { return nullptr; }

}  // namespace mayfly::detail
