// The text of a token key, which is searched for public keys in several encodings, or of a JSON Web Key Set.

#include "sessions/token_key.h"

#include "fuzz/fuzz.h"
#include "net/certificate.h"
#include "sessions/key_set.h"
#include "sessions/public_key_forms.h"

namespace mayfly::fuzz {

std::vector<std::string> examples() {
  const std::vector<std::string> hosts{"localhost"};
  const std::string pem = detail::make_certificate(hosts, 1).value().pem;
  const std::string point(43, 'Q');
  const std::string key_set = R"({"keys": [{"kty": "RSA", "kid": "a", "use": "sig", "e": "AQAB", "n": ")" +
                              std::string(342, 'z') + R"("}, {"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "x": ")" +
                              point + R"("}, {"kty": "EC", "crv": "P-256", "x": ")" + point + R"(", "y": ")" + point +
                              R"("}]})";
  return {key_set, pem.substr(pem.find('\n')), detail::to_base64url(pem), std::string(128, '7'), std::string(342, 'z')};
}

void try_input(std::string_view input) {
  const bool is_key = detail::looks_like_public_key(input);
  require(!is_key || input.size() >= 5, "a few letters are no key");
  const auto keys = detail::parse_key_set(input);
  require(!keys || !keys->empty(), "a key set has a key");
}

}  // namespace mayfly::fuzz
