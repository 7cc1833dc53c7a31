#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string_view>

namespace mayfly {

/// A mistake in the calling code. The message says what to do instead.
class UsageError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

namespace detail {

/// Throws a UsageError made of `parts`. It is out of line so that our headers compile with exceptions switched off.
[[noreturn]] void misuse(std::initializer_list<std::string_view> parts);

}  // namespace detail
}  // namespace mayfly
