#include "door/token_key.h"

#include <array>
#include <jwt/jwt.hpp>

#include "transport/keys.h"
#include "transport/openssl.h"

namespace mayfly::detail {
namespace {

/// As RFC 7518 demands. A shorter one can be guessed from any token.
constexpr std::size_t min_secret_bytes = 32;

jwt::string_view view_of(std::string_view text) { return {text.data(), text.size()}; }

bool is_p256(const openssl::Key& key) {
  std::array<char, 32> curve{};
  return key && EVP_PKEY_get_group_name(key.get(), curve.data(), curve.size(), nullptr) == 1 &&
         std::string_view(curve.data()) == SN_X9_62_prime256v1;
}

}  // namespace

Result<TokenKey> TokenKey::read(const KeySource& source, Use use) {
  Result<std::string> text = read_key(source);
  if (!text) return text.error();
  const auto refuse = [&source](const std::string& why) {
    return Error{ErrorCode::InvalidArgument, describe(source) + why};
  };
  if (text->find("-----BEGIN") != std::string::npos) {
    const bool is_signing = use == Use::Signing;
    if (is_p256(is_signing ? openssl::private_key_in(*text) : openssl::public_key_in(*text))) {
      return TokenKey(std::move(*text), /*is_secret=*/false);
    }
    return refuse(is_signing ? " is not a P-256 private key that is free of a passphrase"
                             : " is not a P-256 public key: `openssl pkey -pubout` gives that of a private one");
  }
  // Taken as a secret, a public key would let anyone sign.
  if (text->find("\"kty\"") != std::string::npos || text->starts_with("MFkwEwYH") || text->starts_with("ecdsa-sha2-")) {
    return refuse(" looks like a key in another format, and must be PEM");
  }
  if (text->find('\n') != std::string::npos) return refuse(" has several lines, and a secret is one");
  if (text->size() < min_secret_bytes) return refuse(" is under 32 bytes: `openssl rand -hex 32` makes a good secret");
  return TokenKey(std::move(*text), /*is_secret=*/true);
}

std::string TokenKey::sign(std::string_view text) const {
  const auto [signature, error] = is_secret_ ? jwt::HMACSign<jwt::algo::HS256>::sign(text_, view_of(text))
                                             : jwt::PEMSign<jwt::algo::ES256>::sign(text_, view_of(text));
  if (error) throw std::system_error(error, "cannot sign a token");
  return to_base64url(signature);
}

// The library's own check of an HMAC stops at the first wrong letter, which a stranger could time.
bool TokenKey::has_signed(std::string_view text, std::string_view signature) const {
  if (is_secret_) return is_same_key(sign(text), signature);
  return jwt::PEMSign<jwt::algo::ES256>::verify(text_, view_of(text), view_of(signature)).first;
}

std::string to_base64url(std::string_view bytes) {
  std::string text = jwt::base64_encode(bytes.data(), bytes.size());
  text.resize(jwt::base64_uri_encode(text.data(), text.size()));
  return text;
}

std::string from_base64url(std::string_view text) { return jwt::base64_uri_decode(text.data(), text.size()); }

}  // namespace mayfly::detail
