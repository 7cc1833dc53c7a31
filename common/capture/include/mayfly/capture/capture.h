#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/core/time.h"

namespace mayfly {

/// These take effect when a server first listens, or a client first connects to one.
struct CaptureOptions {
  /// The file to capture to from the start. Empty means none.
  std::string file{};
  /// Turns on the flight recorder, which keeps at least this much recent history in memory, compressed.
  Duration keep_last{};
  /// A signal, such as SIGUSR1, that saves the flight recorder's history to a new file in `save_folder`. 0 means none.
  int save_signal{};
  /// Empty means the working directory.
  std::string save_folder{};
  /// Identifies the build of the game that made the capture.
  std::string build_id{};
  /// Any settings that a re-run needs to set up the server in the same way, such as the map's name.
  std::map<std::string, std::string> settings{};
  /// A shorter period makes seeking faster and files larger. A world that hardly changes gets fewer keyframes.
  Duration keyframe_period{std::chrono::seconds{5}};
  /// Join payloads may hold secrets, so by default they are not recorded. Set this if they hold none and systems read
  /// them.
  bool keep_join_payloads{};
};

/// Records a server or a client. Compression and writing run on another thread. A failure there logs an error and ends
/// the capture, and the game continues.
class Capture {
 public:
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  virtual ~Capture() = default;

  /// Starts recording, at the latest from the end of the current frame. An existing capture at that path is renamed,
  /// and any other non-empty file is refused. Only one file can be open at a time.
  virtual Result<> start(const std::string& file) = 0;
  /// Completes the file, and waits until it is written. Destroying the peer does the same.
  virtual Result<> stop() = 0;
  /// Whether a file is being written.
  [[nodiscard]] virtual bool running() const = 0;

  /// Adds a bookmark at the current tick, if anything is recording. The text is cut to 1 KiB.
  virtual void mark(std::string_view text) = 0;

  /// Saves the flight recorder's history, up to the end of the current frame, as a capture.
  virtual Result<> save_recent(const std::string& file) = 0;

  /// Waits until all completed frames have been written. Both flush() and stop() return the first failure since either
  /// was last called.
  virtual Result<> flush() = 0;

 protected:
  Capture() = default;
};

}  // namespace mayfly
