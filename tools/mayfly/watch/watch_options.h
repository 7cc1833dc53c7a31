#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lines/line_choice.h"
#include "mayfly/client_options.h"

namespace mayfly::tool {

struct WatchOptions {
  ClientOptions client{};
  /// The attributes that the payload requests, used to warn about any that are not granted.
  std::vector<std::string> attributes{};
  /// Disconnect after this many server ticks, counting from the Synchronized tick. 0 means never.
  std::uint64_t ticks = 0;

  LineChoice lines{};
};

// These return the exit status.
int watch(const WatchOptions& options);
int console(const WatchOptions& options);

}  // namespace mayfly::tool
