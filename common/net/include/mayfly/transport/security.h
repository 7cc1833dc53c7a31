#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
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
  /// The name that the certificate must have, in place of the URL's host. It is for servers that are reached by
  /// address.
  std::string server_name{};
};

/// Whom a server accepts on ws:// and wss://.
struct WebSocketOptions {
  /// The web pages that may connect, as in "https://play.example.com", "https://*.example.com" or "*". Pages that come
  /// from loopback always may, and so may programs that are not browsers.
  std::vector<std::string> origins{};
  /// The reverse proxies whose X-Forwarded-For gives a client's address, as in "127.0.0.1" or "10.0.0.0/8".
  std::vector<std::string> trusted_proxies{};
};

/// Which JSON Web Tokens a server accepts. With no keys and no key set, the server does not require a token.
struct TokenPolicy {
  /// Each is an HS256 secret, or public keys in PEM for ES256, RS256 or EdDSA. List several to rotate keys without
  /// downtime.
  std::vector<KeySource> keys{};
  /// The value that the `aud` claim must equal or contain.
  std::string audience{};
  /// The allowed clock skew between the backend and the server.
  Duration leeway{std::chrono::seconds{30}};
  /// A JSON Web Key Set: a file, or an https:// URL. It is read again every 5 minutes, and for an unknown `kid`.
  std::string jwks{};
  /// If it is set, the `iss` claim must equal it.
  std::string issuer{};
  /// The claim that lists the client's attributes. Dots lead into nested objects, as in "realm_access.roles".
  std::string attributes_claim{"attributes"};
  /// Gets a key set's URL, on any thread. mayfly::hosting supplies one if it is null.
  std::function<Result<std::string>(const std::string& url)> fetch{};

  [[nodiscard]] bool is_required() const { return !keys.empty() || !jwks.empty(); }
};

}  // namespace mayfly
