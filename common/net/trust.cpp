#include "trust.h"

#include <openssl/x509_vfy.h>

#include "system_trust.h"

namespace mayfly::detail {
namespace {

/// Returns X509_V_OK or an X509_V_ERR code.
int verify_against(X509* anchor, X509_STORE_CTX* chain) {
  const openssl::Certificates trusted(sk_X509_new_null());
  const openssl::Verification attempt(X509_STORE_CTX_new());
  if (X509_add_cert(trusted.get(), anchor, X509_ADD_FLAG_UP_REF) != 1 || !attempt ||
      X509_STORE_CTX_init(attempt.get(), nullptr, X509_STORE_CTX_get0_cert(chain),
                          X509_STORE_CTX_get0_untrusted(chain)) != 1 ||
      X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(attempt.get()), X509_STORE_CTX_get0_param(chain)) != 1) {
    return X509_V_ERR_UNSPECIFIED;
  }
  X509_STORE_CTX_set0_trusted_stack(attempt.get(), trusted.get());
  X509_STORE_CTX_set_flags(attempt.get(), X509_V_FLAG_PARTIAL_CHAIN);
  if (X509_verify_cert(attempt.get()) == 1) return X509_V_OK;
  const int verdict = X509_STORE_CTX_get_error(attempt.get());
  return verdict != X509_V_OK ? verdict : X509_V_ERR_UNSPECIFIED;
}

/// These errors only mean that the chain does not lead to this anchor, so another anchor's error is more useful.
bool means_another_anchor(int verdict) {
  return verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY || verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
         verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN || verdict == X509_V_ERR_CERT_SIGNATURE_FAILURE;
}

// Tries each anchor separately, because OpenSSL tries only the first of several with the same subject name, and all
// certificates from `mayfly cert` share one.
int verify_against_any(STACK_OF(X509) * anchors, X509_STORE_CTX* chain) {
  int best = X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY;
  for (int index = 0; index < sk_X509_num(anchors) && best != X509_V_OK; ++index) {
    ERR_set_mark();
    const int verdict = verify_against(sk_X509_value(anchors, index), chain);
    ERR_pop_to_mark();
    if (verdict == X509_V_OK || means_another_anchor(best)) best = verdict;
  }
  return best;
}

}  // namespace

int Trust::verify(X509_STORE_CTX* chain) const {
  const bool asks_system = fingerprint.empty() && !anchors;
  const openssl::Certificates system_anchors = asks_system ? system_anchors_for(chain) : nullptr;
  if (asks_system && !system_anchors) return X509_verify_cert(chain);
  int verdict = X509_V_ERR_APPLICATION_VERIFICATION;
  if (fingerprint.empty()) {
    verdict = verify_against_any(anchors ? anchors.get() : system_anchors.get(), chain);
  } else if (openssl::fingerprint_of(X509_STORE_CTX_get0_cert(chain)) == fingerprint) {
    verdict = X509_V_OK;
  }
  X509_STORE_CTX_set_error(chain, verdict);
  return verdict == X509_V_OK ? 1 : 0;
}

}  // namespace mayfly::detail
