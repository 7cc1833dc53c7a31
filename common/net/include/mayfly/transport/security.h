#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly {

/// Where to read a key from: set exactly one member. Options never hold the key itself, so they are safe to print.
struct KeySource {
  std::string file{};
  /// The name of an environment variable.
  std::string variable{};
};

/// A TLS server's certificate and private key, both in PEM.
struct TlsCredentials {
  /// The server's certificate, and then any intermediate ones.
  std::string certificate_file{};
  KeySource key{};
};

/// Which TLS servers a client trusts. By default, the certificate must chain to one of the system's authorities and
/// match the URL's host.
struct TlsTrust {
  /// PEM certificates to trust instead of the system's: roots, intermediates or server certificates.
  std::string authority_file{};
  /// The SHA-256 of the one certificate to accept, in hexadecimal. Its issuer, names and dates are then ignored.
  std::string fingerprint{};
};

/// Which JSON Web Tokens a server accepts. With no keys, the server does not require a token.
struct TokenPolicy {
  /// Each is an HS256 secret, or ES256 public keys in PEM. List several to rotate keys without downtime.
  std::vector<KeySource> keys{};
  /// The value that the `aud` claim must equal or contain.
  std::string audience{};
  /// The allowed clock skew between the backend and the server.
  Duration leeway{std::chrono::seconds{30}};
};

}  // namespace mayfly
