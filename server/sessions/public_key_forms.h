#pragma once

#include <string_view>

namespace mayfly::detail {

/// Whether text that is not PEM holds a public key, a certificate or where to fetch one, in any form that can be told
/// from random letters. Taken as a secret, that would let anyone sign.
[[nodiscard]] bool looks_like_public_key(std::string_view text);

}  // namespace mayfly::detail
