#include "text.h"

#include <algorithm>

namespace mayfly::generator {

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  if (text.empty()) return parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

void Text::open_namespace(std::string_view outer, std::string_view inline_name) {
  line();
  if (!outer.empty()) line("namespace ", outer, " {");
  line("inline namespace ", inline_name, " {");
}

void Text::close_namespace(std::string_view outer, std::string_view inline_name) {
  line();
  line("}  // namespace ", inline_name);
  if (!outer.empty()) line("}  // namespace ", outer);
}

void Text::comment_lines(std::string_view indent, std::string comment) {
  // In C++, a lone carriage return ends a line comment, and a trailing backslash or its trigraph continues one.
  std::ranges::replace(comment, '\r', ' ');
  comment.erase(comment.find_last_not_of(" \t\n") + 1);
  for (std::string& text : split(comment, "\n")) {
    text.erase(text.find_last_not_of(" \t\f\v") + 1);
    const bool continues = text.ends_with('\\') || text.ends_with("?\?/");
    line(indent, "///", text.starts_with('/') ? text.substr(1) : text, continues ? " ." : "");
  }
}

}  // namespace mayfly::generator
