#include "logger.h"

#include <spdlog/details/os.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>

#include <mutex>
#include <string>

#include "log_output.h"

namespace mayfly::detail {
namespace {

/// spdlog's own sinks block on a slow reader, and so does the destructor of its asynchronous logger.
class StandardErrorSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& entry) override {
    output_->write(line_of(entry), [&](std::uint64_t count) {
      const std::string text = std::to_string(count) + " lines were dropped here, since the log was not being read";
      return line_of({entry.logger_name, spdlog::level::warn, text});
    });
  }

  void flush_() override {}

  std::string line_of(const spdlog::details::log_msg& entry) {
    spdlog::memory_buf_t buffer;
    formatter_->format(entry, buffer);
    std::string line(buffer.data(), buffer.size());
    if (!has_colours_ || entry.color_range_end <= entry.color_range_start) return line;
    const char* colour = entry.level > spdlog::level::warn    ? "\033[1;31m"
                         : entry.level == spdlog::level::warn ? "\033[1;33m"
                                                              : "\033[32m";
    return line.insert(entry.color_range_end, "\033[m").insert(entry.color_range_start, colour);
  }

  std::shared_ptr<LogOutput> output_ = LogOutput::instance();
  bool has_colours_ = spdlog::details::os::in_terminal(stderr) && spdlog::details::os::is_color_terminal();
};

}  // namespace

std::shared_ptr<spdlog::logger> logger_or_default(std::shared_ptr<spdlog::logger> logger,
                                                  spdlog::level::level_enum default_level) {
  if (logger) return logger;
  logger = std::make_shared<spdlog::logger>("mayfly", std::make_shared<StandardErrorSink>());
  // On Windows, spdlog would add carriage returns.
  logger->set_formatter(std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::local, "\n"));
  logger->set_level(default_level);
  return logger;
}

}  // namespace mayfly::detail
