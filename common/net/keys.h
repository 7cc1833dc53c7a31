#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/transport/security.h"

namespace mayfly::detail {

/// Names the file or the variable, for error messages.
std::string describe(const KeySource& source);

/// Returns the key without a byte order mark or surrounding white space. Errors never quote the key.
Result<std::string> read_key(const KeySource& source);

/// 32 cryptographically random bytes.
std::string random_key();

/// HMAC-SHA256 of `number` under `key`. One derived key reveals nothing about another.
std::string derive_key(std::string_view key, std::uint64_t number);

/// Compares in constant time.
[[nodiscard]] bool constant_time_equal(std::string_view left, std::string_view right);

}  // namespace mayfly::detail
