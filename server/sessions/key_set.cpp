#include "key_set.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include <nlohmann/json.hpp>

#include "net/openssl.h"

namespace mayfly::detail {
namespace {

using nlohmann::json;
using BigNumber = std::unique_ptr<BIGNUM, openssl::Free<BN_free>>;
using Builder = std::unique_ptr<OSSL_PARAM_BLD, openssl::Free<OSSL_PARAM_BLD_free>>;

/// A token without a key id is checked against each.
constexpr std::size_t max_keys = 100;

std::string text_in(const json& key, const char* name) {
  const auto found = key.find(name);
  return found != key.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Empty unless the member is base64url.
std::string bytes_in(const json& key, const char* name) {
  std::string text = text_in(key, name);
  text.erase(text.find_last_not_of('=') + 1);
  return text.find_first_not_of(base64url_letters) == std::string::npos ? from_base64url(text) : "";
}

BigNumber number_in(const json& key, const char* name) {
  const std::string bytes = bytes_in(key, name);
  return BigNumber(
      BN_bin2bn(reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()), nullptr));
}

/// Empty if the parameters are not a public key.
std::string pem_from(const char* type, const Builder& builder) {
  const std::unique_ptr<OSSL_PARAM, openssl::Free<OSSL_PARAM_free>> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const std::unique_ptr<EVP_PKEY_CTX, openssl::Free<EVP_PKEY_CTX_free>> context(
      EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
  EVP_PKEY* made = nullptr;
  EVP_PKEY_fromdata_init(context.get());
  EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get());
  const openssl::Key key(made);
  std::string pem = key ? openssl::text_from([&key](BIO* out) { PEM_write_bio_PUBKEY(out, key.get()); }) : "";
  ERR_clear_error();
  return pem;
}

std::string pem_of(const json& key) {
  const Builder builder(OSSL_PARAM_BLD_new());
  const std::string type = text_in(key, "kty") + " " + text_in(key, "crv");
  if (type == "RSA ") {
    const BigNumber modulus = number_in(key, "n");
    const BigNumber exponent = number_in(key, "e");
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    // With an exponent of 1, anyone could sign.
    return BN_num_bits(exponent.get()) > 1 ? pem_from("RSA", builder) : "";
  }
  const bool is_p256 = type == "EC P-256";
  if (!is_p256 && type != "OKP Ed25519") return {};
  const std::string point = is_p256 ? '\x04' + bytes_in(key, "x") + bytes_in(key, "y") : bytes_in(key, "x");
  if (is_p256) OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, SN_X9_62_prime256v1, 0);
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size());
  return pem_from(is_p256 ? "EC" : "ED25519", builder);
}

}  // namespace

Result<std::vector<TokenKey>> parse_key_set(std::string_view text) {
  if (text.size() > max_key_set_bytes) return Error{ErrorCode::LimitExceeded, "it is over 1 MiB"};
  const json set = json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto listed = set.find("keys");
  if (listed == set.end() || !listed->is_array())
    return Error{ErrorCode::Malformed, "it is not a JSON Web Key Set, which is an object with a list of \"keys\""};
  if (listed->size() > max_keys) return Error{ErrorCode::LimitExceeded, "it has over 100 keys"};
  std::vector<TokenKey> keys;
  for (const json& entry : *listed) {
    if (const std::string use = text_in(entry, "use"); !use.empty() && use != "sig") continue;
    std::optional<TokenKey> key = TokenKey::from_public_pem(pem_of(entry), text_in(entry, "kid"));
    if (const std::string algorithm = text_in(entry, "alg"); key && (algorithm.empty() || key->is_for(algorithm)))
      keys.push_back(std::move(*key));
  }
  if (keys.empty()) return Error{ErrorCode::Malformed, "it has no key for RS256 of 2048 bits or more, ES256 or EdDSA"};
  return keys;
}

}  // namespace mayfly::detail
