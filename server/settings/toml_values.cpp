#include "toml_values.h"

#include <spdlog/fmt/fmt.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "base/printable.h"

namespace mayfly::detail {
namespace {

void read_value(const toml::node& node, TomlEntry& entry) {
  const auto take = [&entry](SettingType type, const auto& value) {
    entry.type = type;
    entry.values.push_back(fmt::format("{}", value));
  };
  entry.is_table = node.is_table();
  if (const auto* value = node.as_boolean()) take(SettingType::Switch, value->get());
  if (const auto* value = node.as_integer()) take(SettingType::Whole, value->get());
  if (const auto* value = node.as_floating_point()) take(SettingType::Number, value->get());
  if (const auto* value = node.as_string()) take(SettingType::Text, value->get());
  const toml::array* list = node.as_array();
  if (list == nullptr || !std::ranges::all_of(*list, &toml::node::is_string)) return;
  entry.type = SettingType::Texts;
  for (const toml::node& item : *list) entry.values.push_back(item.as_string()->get());
}

std::string in_quotes(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

Result<std::vector<TomlEntry>> read_toml(std::string_view text, const std::string& name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return Error{ErrorCode::Malformed, printable(name) + ":1: the file is UTF-16: save it as UTF-8"};
  }
  try {
    std::vector<TomlEntry> entries;
    for (const auto& [key, node] : toml::parse(text)) {
      read_value(node, entries.emplace_back(TomlEntry{std::string(key.str()), key.source().begin.line}));
    }
    std::ranges::sort(entries, {}, &TomlEntry::line);
    return entries;
  } catch (const toml::parse_error& error) {
    const bool is_of_value = error.description().starts_with("Error while parsing value") ||
                             error.description().starts_with("Error while parsing boolean");
    return Error{ErrorCode::Malformed,
                 fmt::format("{}:{}: {}{}", printable(name), error.source().begin.line, printable(error.description()),
                             is_of_value ? " (text needs quotes, as in store = \"world.db\")" : "")};
  }
}

std::string write_toml(SettingType type, const std::vector<std::string>& values) {
  if (type == SettingType::Switch) return values.back() == "true" || values.back() == "1" ? "true" : "false";
  if (type == SettingType::Whole) return values.back();
  // Reformat the number, since a flag accepts .5 or 05 and TOML does not.
  if (type == SettingType::Number) return fmt::format("{}", std::strtod(values.back().c_str(), nullptr));
  if (type == SettingType::Text) return in_quotes(values.back());
  std::string list;
  for (const std::string& value : values) list += (list.empty() ? "" : ", ") + in_quotes(value);
  return "[" + list + "]";
}

std::string describe_type(SettingType type) {
  constexpr std::array words{"true or false", "a whole number", "a number", "text", "a list of texts"};
  return words.at(static_cast<std::size_t>(type));
}

std::string describe_example(SettingType type, const std::string& key, const std::string& usual) {
  const bool is_text = type == SettingType::Text || type == SettingType::Texts;
  return describe_type(type) + ", as in " + key + " = " +
         write_toml(type, {!usual.empty() ? usual
                           : is_text      ? "..."
                                          : "1"});
}

}  // namespace mayfly::detail
