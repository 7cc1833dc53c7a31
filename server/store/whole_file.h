#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace mayfly::detail {

enum class IfPresent : std::uint8_t { Replace, Refuse };

/// Writes a file atomically: `write` fills a temporary file, which is then synced and renamed to `target`. After any
/// failure, `target` is complete or unchanged. The new file is accessible only to its owner. Throws ErrorException.
void write_whole_file(const std::string& target, IfPresent if_present,
                      const std::function<void(const std::string& temporary)>& write);

}  // namespace mayfly::detail
