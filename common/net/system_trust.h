#pragma once

#include "openssl.h"

// The certificate authorities that the operating system trusts.
namespace mayfly::detail {

/// Call it once, for a client that uses system_anchors_for().
void load_system_authorities(SSL_CTX* context);

/// For a system that builds chains itself: a certificate that it trusts, and that vouches for the server's. If this is
/// null, the context's own store decides, which on such a system is empty.
openssl::Certificates system_anchors_for(X509_STORE_CTX* chain);

}  // namespace mayfly::detail
