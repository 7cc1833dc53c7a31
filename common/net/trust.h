#pragma once

#include <string>

#include "openssl.h"

namespace mayfly::detail {

/// Which servers' certificates a client accepts. With neither member set, those that the default authorities vouch for.
struct Trust {
  /// Of the one certificate to accept, as fingerprint_of() has it.
  std::string fingerprint;
  /// A chain may end at any of these, be it a root, an intermediate or the server's own.
  openssl::Certificates anchors;

  /// In place of X509_verify_cert(), and with the same result.
  [[nodiscard]] int verify(X509_STORE_CTX* chain) const;
};

}  // namespace mayfly::detail
