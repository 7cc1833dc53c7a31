#include "core/logger.h"

#include <spdlog/sinks/stdout_color_sinks.h>

namespace mayfly::detail {

std::shared_ptr<spdlog::logger> logger_or_default(std::shared_ptr<spdlog::logger> logger,
                                                  spdlog::level::level_enum default_level) {
  if (logger) return logger;
  logger = std::make_shared<spdlog::logger>("mayfly", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger->set_level(default_level);
  return logger;
}

}  // namespace mayfly::detail
