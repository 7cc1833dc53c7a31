#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

/// Another peer's text as one short line that cannot forge a log entry or drive a terminal.
std::string printable(std::string_view text);

/// For text that printable() should have made already. If it has, nothing is escaped twice.
std::string ensure_printable(std::string_view text);

/// printable() for the exception that is being handled, which may quote such text.
std::string describe_exception();

}  // namespace mayfly::detail
