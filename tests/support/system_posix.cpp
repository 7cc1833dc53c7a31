#include <cstdlib>

#include "system.h"

namespace mayfly::test {

bool is_private(const std::filesystem::path& file) {
  using std::filesystem::perms;
  return std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write);
}

void set_environment_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace mayfly::test
