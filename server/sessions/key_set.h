#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "token_key.h"

namespace mayfly::detail {

inline constexpr std::size_t max_key_set_bytes = std::size_t{1} << 20U;

/// Reads a JSON Web Key Set. It skips the keys that cannot check RS256, ES256 or EdDSA signatures, and fails if none is
/// left.
Result<std::vector<TokenKey>> parse_key_set(std::string_view text);

}  // namespace mayfly::detail
