#pragma once

#include <spdlog/fwd.h>

namespace mayfly::detail {

/// Formats each entry as one line of JSON: time, level, logger and message.
void log_as_json(spdlog::logger& logger);

}  // namespace mayfly::detail
