#pragma once

#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <string>

#include "base/paths.h"
#include "base/time_stamp.h"
#include "store/checksum.h"

namespace mayfly::detail {

/// A room's name as part of a file's. Different names stay different, even where letter case is ignored.
inline std::string file_name_part(const std::string& room) {
  constexpr std::size_t longest = 64;
  std::string part = room.substr(0, longest);
  for (char& letter : part) {
    if ((letter < 'a' || letter > 'z') && (letter < '0' || letter > '9') && letter != '-')
      letter = letter >= 'A' && letter <= 'Z' ? letter : '_';
  }
  const bool is_plain = part == room && room.find_first_of("_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos;
  return is_plain ? part : fmt::format("{}_{:08x}", part, checksum_of({}, room));
}

/// Fills in "{time}" and "{room}". Without the latter, the room's name goes before the extension.
inline std::string capture_name_for(std::string pattern, const std::string& room, bool needs_time) {
  if (pattern.empty()) return pattern;
  const auto add_if_absent = [&pattern](const std::string& placeholder) {
    if (pattern.find(placeholder) == std::string::npos)
      pattern.insert(pattern.size() - to_utf8(to_path(pattern).extension()).size(), "-" + placeholder);
  };
  add_if_absent("{room}");
  if (needs_time) add_if_absent("{time}");
  for (const auto& [placeholder, text] : {std::pair{"{time}", time_stamp()}, {"{room}", file_name_part(room)}}) {
    if (const std::size_t start = pattern.find(placeholder); start != std::string::npos)
      pattern.replace(start, 6, text);
  }
  return pattern;
}

}  // namespace mayfly::detail
