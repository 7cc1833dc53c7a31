#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/transport/security.h"

namespace mayfly::detail {

/// For messages: it names the file or the variable.
std::string describe(const KeySource& source);

/// Its text, without a byte order mark or white space at either end. No error quotes any of it.
Result<std::string> read_key(const KeySource& source);

/// 32 bytes that cannot be guessed.
std::string random_key();

/// Bytes that only a holder of `key` can make for this number, and that say nothing of those for another.
std::string derive_key(std::string_view key, std::uint64_t number);

/// How long it takes does not tell where the two differ.
[[nodiscard]] bool is_same_key(std::string_view left, std::string_view right);

}  // namespace mayfly::detail
