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

const std::string key_kinds = "P-256, Ed25519 or RSA (2048 bits or more)";
constexpr std::string_view pem_start = "-----BEGIN";

jwt::string_view view_of(std::string_view text) { return {text.data(), text.size()}; }

/// Empty for a key that no algorithm here uses.
std::string_view algorithm_of(const openssl::Key& key) {
  // Required by RFC 7518.
  constexpr int min_rsa_bits = 2048;
  if (!key) return {};
  if (EVP_PKEY_is_a(key.get(), "ED25519") == 1) return "EdDSA";
  if (EVP_PKEY_is_a(key.get(), "RSA") == 1) return EVP_PKEY_get_bits(key.get()) >= min_rsa_bits ? "RS256" : "";
  std::array<char, 32> curve{};
  const bool is_p256 = EVP_PKEY_get_group_name(key.get(), curve.data(), curve.size(), nullptr) == 1 &&
                       std::string_view(curve.data()) == SN_X9_62_prime256v1;
  return is_p256 ? "ES256" : "";
}

using Digest = std::unique_ptr<EVP_MD_CTX, openssl::Free<EVP_MD_CTX_free>>;

const EVP_MD* hash_for(std::string_view algorithm) { return algorithm == "RS256" ? EVP_sha256() : nullptr; }
const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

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
  openssl::Key key = blocks.empty() ? nullptr : openssl::private_key_in(blocks.front());
  const std::string_view algorithm = algorithm_of(key);
  if (algorithm.empty())
    return invalid_key(source, " is not a " + key_kinds + " private key that is free of a passphrase");
  return TokenKey(std::move(blocks.front()), algorithm, std::move(key));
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
    std::optional<TokenKey> key = block.starts_with("-----BEGIN PUBLIC KEY") ? from_public_pem(block) : std::nullopt;
    if (!key) break;
    keys.push_back(std::move(*key));
  }
  if (!keys.empty() && keys.size() == blocks.size()) return keys;
  const std::string which = blocks.size() > 1 ? ": PEM block " + std::to_string(keys.size() + 1) : "";
  return invalid_key(
      source, which + " is not a " + key_kinds + " public key: `openssl pkey -pubout` gives that of a private one");
}

std::optional<TokenKey> TokenKey::from_public_pem(std::string pem, std::string id) {
  openssl::Key key = openssl::public_key_in(pem);
  ERR_clear_error();
  const std::string_view algorithm = algorithm_of(key);
  if (algorithm.empty()) return std::nullopt;
  return TokenKey(std::move(pem), algorithm, std::move(key), std::move(id));
}

Result<TokenKey> TokenKey::as_secret(const KeySource& source, std::string text) {
  if (looks_like_public_key(text)) {
    return invalid_key(
        source,
        " looks like a public key, which as a secret would let anyone sign. A key must be PEM, or in a key set "
        "(--jwks); `openssl rand -hex 32` makes a good secret");
  }
  if (text.find('\n') != std::string::npos) return invalid_key(source, " has several lines, and a secret is one");
  if (text.size() < min_secret_bytes)
    return invalid_key(source, " is under 32 bytes: `openssl rand -hex 32` makes a good secret");
  return TokenKey(std::move(text), "HS256");
}

std::string TokenKey::sign(std::string_view text) const {
  if (algorithm_ == "RS256" || algorithm_ == "EdDSA") {
    const Digest digest(EVP_MD_CTX_new());
    auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key_.get()));
    std::string signature(size, '\0');
    if (EVP_DigestSignInit(digest.get(), nullptr, hash_for(algorithm_), nullptr, key_.get()) != 1 ||
        EVP_DigestSign(digest.get(), reinterpret_cast<unsigned char*>(signature.data()), &size, bytes_of(text),
                       text.size()) != 1)
      throw std::runtime_error("cannot sign a token: " + openssl::take_error());
    return to_base64url(signature.substr(0, size));
  }
  const auto [signature, error] = !key_ ? jwt::HMACSign<jwt::algo::HS256>::sign(text_, view_of(text))
                                        : jwt::PEMSign<jwt::algo::ES256>::sign(text_, view_of(text));
  if (error) throw std::system_error(error, "cannot sign a token");
  return to_base64url(signature);
}

// cpp-jwt's own HMAC comparison stops at the first wrong character, which allows a timing attack.
bool TokenKey::has_signed(std::string_view text, std::string_view signature) const {
  if (!key_) return constant_time_equal(sign(text), signature);
  if (algorithm_ == "ES256")
    return jwt::PEMSign<jwt::algo::ES256>::verify(text_, view_of(text), view_of(signature)).first;
  const Digest digest(EVP_MD_CTX_new());
  const std::string bytes = from_base64url(signature);
  const bool is_valid = EVP_DigestVerifyInit(digest.get(), nullptr, hash_for(algorithm_), nullptr, key_.get()) == 1 &&
                        EVP_DigestVerify(digest.get(), bytes_of(bytes), bytes.size(), bytes_of(text), text.size()) == 1;
  ERR_clear_error();
  return is_valid;
}

std::string to_base64url(std::string_view bytes) {
  std::string text = jwt::base64_encode(bytes.data(), bytes.size());
  text.resize(jwt::base64_uri_encode(text.data(), text.size()));
  return text;
}

std::string from_base64url(std::string_view text) { return jwt::base64_uri_decode(text.data(), text.size()); }

}  // namespace mayfly::detail
