#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace mayfly::detail {

enum class IfPresent : std::uint8_t { Replace, Refuse };

/// Has `write` fill an empty draft under another name, and puts that in place once it is on disk. So whatever fails,
/// `target` is whole or as it was. The new file is private to its owner. Throws ErrorException.
void write_whole_file(const std::filesystem::path& target, IfPresent if_present,
                      const std::function<void(const std::string& temporary)>& write);

}  // namespace mayfly::detail
