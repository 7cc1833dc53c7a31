#include "token_key.h"

#include <array>
#include <jwt/jwt.hpp>

#include "net/keys.h"
#include "net/openssl.h"
#include "public_key_forms.h"

namespace mayfly::detail {
namespace {

/// Required by RFC 7518. A shorter secret can be brute-forced from any token.
constexpr std::size_t min_secret_bytes = 32;

constexpr std::string_view pem_start = "-----BEGIN";

jwt::string_view view_of(std::string_view text) { return {text.data(), text.size()}; }

bool is_p256(const openssl::Key& key) {
  std::array<char, 32> curve{};
  return key && EVP_PKEY_get_group_name(key.get(), curve.data(), curve.size(), nullptr) == 1 &&
         std::string_view(curve.data()) == SN_X9_62_prime256v1;
}

/// Splits at each BEGIN line. Skips the EC PARAMETERS block that `openssl ecparam` writes, which holds no key.
std::vector<std::string> pem_blocks(const std::string& text) {
  std::vector<std::string> blocks;
  for (std::size_t start = text.find(pem_start); start != std::string::npos;) {
    const std::size_t end = text.find(pem_start, start + 1);
    std::string block = text.substr(start, end - start);
    if (!block.starts_with("-----BEGIN EC PARAMETERS")) blocks.push_back(std::move(block));
    start = end;
  }
  return blocks;
}

Error invalid_key(const KeySource& source, const std::string& why) {
  return {ErrorCode::InvalidArgument, describe(source) + why};
}

}  // namespace

Result<TokenKey> TokenKey::read_for_signing(const KeySource& source) {
  Result<std::string> text = read_key(source);
  if (!text) return text.error();
  if (text->find(pem_start) == std::string::npos) return as_secret(source, std::move(*text));
  std::vector<std::string> blocks = pem_blocks(*text);
  std::erase_if(blocks, [](const std::string& block) { return block.find("PRIVATE KEY-----") == std::string::npos; });
  if (blocks.size() > 1) return invalid_key(source, " has several private keys, and a token is signed with one");
  if (blocks.empty() || !is_p256(openssl::private_key_in(blocks.front())))
    return invalid_key(source, " is not a P-256 private key that is free of a passphrase");
  return TokenKey(std::move(blocks.front()), /*is_secret=*/false);
}

Result<std::vector<TokenKey>> TokenKey::read_for_checking(const KeySource& source) {
  Result<std::string> text = read_key(source);
  if (!text) return text.error();
  if (text->find(pem_start) == std::string::npos) {
    const Result<TokenKey> secret = as_secret(source, std::move(*text));
    if (!secret) return secret.error();
    return std::vector{*secret};
  }
  const std::vector<std::string> blocks = pem_blocks(*text);
  std::vector<TokenKey> keys;
  for (const std::string& block : blocks) {
    if (!block.starts_with("-----BEGIN PUBLIC KEY") || !is_p256(openssl::public_key_in(block))) break;
    keys.push_back(TokenKey(block, /*is_secret=*/false));
  }
  if (!keys.empty() && keys.size() == blocks.size()) return keys;
  const std::string which = blocks.size() > 1 ? ": PEM block " + std::to_string(keys.size() + 1) : "";
  return invalid_key(source, which + " is not a P-256 public key: `openssl pkey -pubout` gives that of a private one");
}

Result<TokenKey> TokenKey::as_secret(const KeySource& source, std::string text) {
  if (looks_like_public_key(text)) {
    return invalid_key(
        source,
        " looks like a public key, which as a secret would let anyone sign. A key must be PEM, and P-256 for "
        "ES256; `openssl rand -hex 32` makes a good secret");
  }
  if (text.find('\n') != std::string::npos) return invalid_key(source, " has several lines, and a secret is one");
  if (text.size() < min_secret_bytes)
    return invalid_key(source, " is under 32 bytes: `openssl rand -hex 32` makes a good secret");
  return TokenKey(std::move(text), /*is_secret=*/true);
}

std::string TokenKey::sign(std::string_view text) const {
  const auto [signature, error] = is_secret_ ? jwt::HMACSign<jwt::algo::HS256>::sign(text_, view_of(text))
                                             : jwt::PEMSign<jwt::algo::ES256>::sign(text_, view_of(text));
  if (error) throw std::system_error(error, "cannot sign a token");
  return to_base64url(signature);
}

// cpp-jwt's own HMAC comparison stops at the first wrong character, which allows a timing attack.
bool TokenKey::has_signed(std::string_view text, std::string_view signature) const {
  if (is_secret_) return constant_time_equal(sign(text), signature);
  return jwt::PEMSign<jwt::algo::ES256>::verify(text_, view_of(text), view_of(signature)).first;
}

std::string to_base64url(std::string_view bytes) {
  std::string text = jwt::base64_encode(bytes.data(), bytes.size());
  text.resize(jwt::base64_uri_encode(text.data(), text.size()));
  return text;
}

std::string from_base64url(std::string_view text) { return jwt::base64_uri_decode(text.data(), text.size()); }

}  // namespace mayfly::detail
