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
  /// Where to capture from the start; empty is nowhere.
  std::string file{};
  /// Switches the flight recorder on: at least this much of the recent past is kept in memory, compressed.
  Duration keep_last{};
  /// A signal, such as SIGUSR1, on which the recent past is saved to a new file in `save_folder`; 0 is none.
  int save_signal{};
  /// The working folder, when empty.
  std::string save_folder{};
  /// Says which build of the game made a capture.
  std::string build_id{};
  /// Whatever else a re-run needs to set the server up as it was, such as the map's name.
  std::map<std::string, std::string> settings{};
  /// Shorter makes seeking faster and files larger. A world that hardly changes gets fewer keyframes.
  Duration keyframe_period{std::chrono::seconds{5}};
  /// A join payload may be a secret, so it is left out. Set this if it is none, and systems read it.
  bool keep_join_payloads{};
};

/// Records a server or a client. Compressing and writing happen on another thread, and a failure there ends the capture
/// with an error in the log while the game goes on.
class Capture {
 public:
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  virtual ~Capture() = default;

  /// Records from the end of the present frame at the latest. An earlier capture is renamed and kept, and any other
  /// file that is not empty is refused. One file is open at a time.
  virtual Result<> start(const std::string& file) = 0;
  /// Completes the file, and waits until it is written. Destroying the peer does the same.
  virtual Result<> stop() = 0;
  /// Whether a file is being written.
  [[nodiscard]] virtual bool running() const = 0;

  /// Leaves a bookmark at this tick, if anything is recording. Text beyond 1 KiB is dropped.
  virtual void mark(std::string_view text) = 0;

  /// Has the flight recorder write what it holds as a capture, up to the end of the present frame.
  virtual Result<> save_recent(const std::string& file) = 0;

  /// Waits until the frames that have ended are in their files. It and stop() give the first failure since either was
  /// last called.
  virtual Result<> flush() = 0;

 protected:
  Capture() = default;
};

}  // namespace mayfly
