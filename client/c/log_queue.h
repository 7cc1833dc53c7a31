#pragma once

#include <spdlog/sinks/base_sink.h>

#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace mayfly::detail {

/// Keeps a client's log for its next frame, since the API never calls back.
class LogQueue final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  /// spdlog numbers its levels as MAYFLY_LOG_* does.
  using Line = std::pair<int, std::string>;

  std::vector<Line> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(lines_, {});
  }

 private:
  static constexpr std::size_t max_lines = 256;

  void sink_it_(const spdlog::details::log_msg& entry) override {
    if (lines_.size() < max_lines)
      lines_.emplace_back(entry.level, std::string(entry.payload.data(), entry.payload.size()));
  }
  void flush_() override {}

  std::vector<Line> lines_;
};

}  // namespace mayfly::detail
