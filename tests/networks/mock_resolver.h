#pragma once

#include <functional>
#include <string>
#include <vector>

namespace mayfly::test {

enum class Family { Any, V6, V4 };

/// Answers in place of the system, on the thread that asks. It may block. No addresses means that the name is unknown.
/// Those of a family that was not asked for are left out.
using NameServer = std::function<std::vector<std::string>(const std::string& name, Family family)>;

/// Until this is called, every name is unknown. Numeric addresses always resolve.
void set_name_server(NameServer server);

}  // namespace mayfly::test
