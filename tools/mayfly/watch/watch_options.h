#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lines/line_choice.h"
#include "mayfly/client_options.h"

namespace mayfly::tool {

struct WatchOptions {
  ClientOptions client{};
  /// Those that the payload asks for, so that one which is not granted can be pointed out.
  std::vector<std::string> attributes{};
  /// Leave after this many of the server's ticks, from the one that completes the world; 0 is never.
  std::uint64_t ticks = 0;

  LineChoice lines{};
};

// These return the exit status.
int watch(const WatchOptions& options);
int console(const WatchOptions& options);

}  // namespace mayfly::tool
