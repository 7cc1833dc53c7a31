#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly {

/// Where a key is kept: set one of the two. Options never hold a key itself, so printing them gives nothing away.
struct KeySource {
  std::string file{};
  /// The name of an environment variable.
  std::string variable{};
};

/// What a server on tls:// shows its clients. Both are PEM.
struct TlsCredentials {
  /// The server's certificate, and then any intermediate ones.
  std::string certificate_file{};
  KeySource key{};
};

/// Which tls:// servers a client believes. By default, one that the system's authorities vouch for under the URL's
/// host.
struct TlsTrust {
  /// PEM certificates to trust in place of the system's: roots, intermediates or servers' own.
  std::string authority_file{};
  /// The SHA-256 of the one certificate to accept, in hexadecimal. Its issuer, names and dates then play no part.
  std::string fingerprint{};
};

/// Which JSON Web Tokens a server accepts. With no keys it asks for none.
struct TokenPolicy {
  /// Each is an HS256 secret, or ES256 public keys in PEM. Several let a backend change its key with no gap.
  std::vector<KeySource> keys{};
  /// What `aud` must be or contain.
  std::string audience{};
  /// How far the backend's clock may be from the server's.
  Duration leeway{std::chrono::seconds{30}};
};

}  // namespace mayfly
