#include <openssl/ssl.h>

#include "system_trust.h"

namespace mayfly::detail {

void load_system_authorities(SSL_CTX* context) { SSL_CTX_set_default_verify_paths(context); }

openssl::Certificates system_anchors_for(X509_STORE_CTX* /*chain*/) { return nullptr; }

}  // namespace mayfly::detail
