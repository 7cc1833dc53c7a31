#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mayfly::detail::websocket {

inline constexpr std::string_view end_of_head = "\r\n\r\n";

/// The first line and the header fields of an HTTP/1.1 request or response.
class HttpHead {
 public:
  /// `text` ends with the blank line, and must outlive the result. Whatever a proxy might read differently, such as a
  /// folded line or a bare line feed, is refused.
  static std::optional<HttpHead> parse(std::string_view text);

  [[nodiscard]] std::string_view first_line() const { return first_line_; }
  /// The values of all fields with this lower-case name, joined by commas.
  [[nodiscard]] std::optional<std::string> field(std::string_view name) const;
  /// Whether the field's list has this lower-case item, in any letter case.
  [[nodiscard]] bool lists(std::string_view name, std::string_view item) const;

 private:
  std::string_view first_line_;
  std::vector<std::pair<std::string_view, std::string_view>> fields_;
};

/// The items of a list with commas, without the white space around them.
std::vector<std::string_view> split_list(std::string_view list);

}  // namespace mayfly::detail::websocket
