#include "http_head.h"

#include <algorithm>

#include "base/letter_case.h"

namespace mayfly::detail::websocket {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view trim_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool has_control_character(std::string_view line) {
  return std::ranges::any_of(line, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7f; });
}

}  // namespace

std::optional<HttpHead> HttpHead::parse(std::string_view text) {
  HttpHead head;
  for (bool is_first = true; text != "\r\n"; is_first = false) {
    const std::string_view line = text.substr(0, text.find("\r\n"));
    if (line.size() == text.size() || has_control_character(line)) return std::nullopt;
    text.remove_prefix(line.size() + 2);
    if (is_first) {
      head.first_line_ = line;
      continue;
    }
    const std::string_view name = line.substr(0, line.find(':'));
    if (name.empty() || name.size() == line.size() || name.find_first_of(blanks) != std::string_view::npos)
      return std::nullopt;
    head.fields_.emplace_back(name, trim_blanks(line.substr(name.size() + 1)));
  }
  return head;
}

std::optional<std::string> HttpHead::field(std::string_view name) const {
  std::optional<std::string> joined;
  for (const auto& [given_name, value] : fields_) {
    if (given_name.size() != name.size() || lower_case(given_name) != name) continue;
    (joined ? joined->append(",") : joined.emplace()).append(value);
  }
  return joined;
}

bool HttpHead::lists(std::string_view name, std::string_view item) const {
  const std::string list = lower_case(field(name).value_or(""));
  return std::ranges::count(split_list(list), item) != 0;
}

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = list.find(',', start);
    if (const std::string_view item = trim_blanks(list.substr(start, end - start)); !item.empty())
      items.push_back(item);
  }
  return items;
}

}  // namespace mayfly::detail::websocket
