#pragma once

#include <spdlog/logger.h>

#include <memory>

namespace mayfly::detail {

/// The game's logger, or else one that writes to standard error without waiting for it, and is not in spdlog's global
/// registry.
std::shared_ptr<spdlog::logger> logger_or_default(std::shared_ptr<spdlog::logger> logger,
                                                  spdlog::level::level_enum default_level = spdlog::level::info);

}  // namespace mayfly::detail
