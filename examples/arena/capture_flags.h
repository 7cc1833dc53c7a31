#pragma once

#include <mayfly/capture/capture.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <string>

#include "platform/signals.h"

namespace arena {

inline void add_capture_flags(CLI::App& app, mayfly::CaptureOptions& options) {
  options.build_id = "arena " ARENA_VERSION;
  app.add_option("--capture", options.file, "Record the session to this file");
  const auto keep = [&options](int seconds) {
    options.keep_last = std::chrono::seconds{seconds};
    options.save_signal = mayfly::detail::flight_recorder_signal().number;
  };
  app.add_option_function<int>("--flight-recorder", keep,
                               "Keep this many seconds, and save them to the working folder on " +
                                   std::string(mayfly::detail::flight_recorder_signal().name))
      ->check(CLI::Range(1, 86'400));
}

}  // namespace arena
