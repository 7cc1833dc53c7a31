#pragma once

#include <spdlog/logger.h>

#include <memory>

namespace mayfly::detail {

/// Returns `logger`, or a default if it is null. The default writes to standard error without blocking, and is not in
/// spdlog's global registry.
std::shared_ptr<spdlog::logger> logger_or_default(std::shared_ptr<spdlog::logger> logger,
                                                  spdlog::level::level_enum default_level = spdlog::level::info);

}  // namespace mayfly::detail
