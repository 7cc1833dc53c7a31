#include "support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

namespace mayfly {

std::shared_ptr<spdlog::logger> Log::logger() {
  return std::make_shared<spdlog::logger>("test", std::make_shared<spdlog::sinks::ostream_sink_mt>(text_));
}

std::shared_ptr<spdlog::logger> Log::silent() { return std::make_shared<spdlog::logger>("silent"); }

}  // namespace mayfly
