#include "support/log.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/ostream_sink.h>

namespace mayfly {

std::shared_ptr<spdlog::logger> Log::logger() {
  auto logger = std::make_shared<spdlog::logger>("test", std::make_shared<spdlog::sinks::ostream_sink_mt>(text_));
  logger->set_formatter(std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::local, "\n"));
  return logger;
}

std::shared_ptr<spdlog::logger> Log::silent() { return std::make_shared<spdlog::logger>("silent"); }

}  // namespace mayfly
