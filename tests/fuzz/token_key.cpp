// The text of a token key, which is searched for public keys in several encodings.

#include "sessions/token_key.h"

#include "fuzz/fuzz.h"
#include "net/certificate.h"
#include "sessions/public_key_forms.h"

namespace mayfly::fuzz {

std::vector<std::string> examples() {
  const std::vector<std::string> hosts{"localhost"};
  const std::string pem = detail::make_certificate(hosts, 1).value().pem;
  return {pem.substr(pem.find('\n')), detail::to_base64url(pem), std::string(128, '7'), std::string(342, 'z')};
}

void try_input(std::string_view input) {
  const bool is_key = detail::looks_like_public_key(input);
  require(!is_key || input.size() >= 5, "a few letters are no key");
}

}  // namespace mayfly::fuzz
