#include "json_log.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>

#include "json/json.h"

namespace mayfly::detail {
namespace {

class QuotedText final : public spdlog::custom_flag_formatter {
 public:
  using Member = spdlog::string_view_t spdlog::details::log_msg::*;

  explicit QuotedText(Member member) : member_(member) {}

  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/, spdlog::memory_buf_t& out) override {
    const std::string text = quote_json({(entry.*member_).data(), (entry.*member_).size()});
    out.append(text.data(), text.data() + text.size());
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<QuotedText>(member_);
  }

 private:
  Member member_;
};

}  // namespace

void log_as_json(spdlog::logger& logger) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc, "\n");
  formatter->add_flag<QuotedText>('j', &spdlog::details::log_msg::payload);
  formatter->add_flag<QuotedText>('J', &spdlog::details::log_msg::logger_name);
  formatter->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","logger":%J,"message":%j})");
  logger.set_formatter(std::move(formatter));
}

}  // namespace mayfly::detail
