#pragma once

#include <string_view>

namespace mayfly::detail {

/// True if non-PEM text holds a public key, a certificate or a URL, in any form that is distinguishable from random
/// text. Using a public key as an HMAC secret would let anyone sign tokens.
[[nodiscard]] bool looks_like_public_key(std::string_view text);

}  // namespace mayfly::detail
