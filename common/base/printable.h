#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

/// Escapes and truncates untrusted text, so that it cannot forge a log entry or send control codes to a terminal.
std::string printable(std::string_view text);

/// Like printable(), but leaves text that is already safe unchanged, so that nothing is escaped twice.
std::string ensure_printable(std::string_view text);

/// The current exception's message, passed through printable() since it may quote untrusted text.
std::string describe_exception();

}  // namespace mayfly::detail
