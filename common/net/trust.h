#pragma once

#include <string>

#include "openssl.h"

namespace mayfly::detail {

/// Which server certificates a client accepts. With neither member set, the system's authorities are used.
struct Trust {
  /// Pins one certificate, in the format of fingerprint_of().
  std::string fingerprint;
  /// A chain may end at any of these: a root, an intermediate or the server's own certificate.
  openssl::Certificates anchors;
  std::string server_name;

  /// Replaces X509_verify_cert(), and returns the same values.
  [[nodiscard]] int verify(X509_STORE_CTX* chain) const;
};

}  // namespace mayfly::detail
