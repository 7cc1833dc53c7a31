#include <unistd.h>

#include <cstdlib>

#include "process.h"

namespace mayfly::detail {

std::vector<std::string> utf8_arguments(int argc, const char* const* argv) { return {argv, argv + argc}; }

std::vector<std::string> environment_entries() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing here sets any
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::uint32_t process_id() { return static_cast<std::uint32_t>(getpid()); }

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

// The streams and the timers need nothing here.
void use_utf8_streams() {}
Registration request_fine_timers() { return nullptr; }

}  // namespace mayfly::detail
