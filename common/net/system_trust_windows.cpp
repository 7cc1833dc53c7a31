#define CERT_CHAIN_PARA_HAS_EXTRA_FIELDS 1
#include <windows.h>
// This needs windows.h first, and OpenSSL's headers after it.
#include <wincrypt.h>

#include <memory>
#include <string>

#include "system_trust.h"

namespace mayfly::detail {
namespace {

using WindowsCertificate = std::unique_ptr<const CERT_CONTEXT, decltype(&CertFreeCertificateContext)>;
using WindowsChain = std::unique_ptr<const CERT_CHAIN_CONTEXT, decltype(&CertFreeCertificateChain)>;

/// Windows downloads a root the first time that a chain needs it, and the handshake waits for that.
constexpr DWORD longest_download_ms = 3000;

WindowsCertificate add_to_store(HCERTSTORE store, X509* certificate) {
  const std::string der = openssl::text_from([&](BIO* out) { i2d_X509_bio(out, certificate); });
  const CERT_CONTEXT* added = nullptr;
  CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, reinterpret_cast<const BYTE*>(der.data()),
                                   static_cast<DWORD>(der.size()), CERT_STORE_ADD_USE_EXISTING, &added);
  return {added, CertFreeCertificateContext};
}

/// Null on a failure.
WindowsChain build_chain(X509_STORE_CTX* presented) {
  HCERTSTORE store = CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, CERT_STORE_DEFER_CLOSE_UNTIL_LAST_FREE_FLAG, nullptr);
  STACK_OF(X509)* issuers = X509_STORE_CTX_get0_untrusted(presented);
  for (int index = 0; index < sk_X509_num(issuers); ++index) add_to_store(store, sk_X509_value(issuers, index));
  const WindowsCertificate server = add_to_store(store, X509_STORE_CTX_get0_cert(presented));

  std::string purpose = szOID_PKIX_KP_SERVER_AUTH;
  char* purposes = purpose.data();
  CERT_CHAIN_PARA wanted{};
  wanted.cbSize = sizeof wanted;
  wanted.RequestedUsage.Usage = {1, &purposes};
  wanted.dwUrlRetrievalTimeout = longest_download_ms;
  const CERT_CHAIN_CONTEXT* chain = nullptr;
  if (server) CertGetCertificateChain(nullptr, server.get(), nullptr, store, &wanted, 0, nullptr, &chain);
  CertCloseStore(store, 0);
  return {chain, CertFreeCertificateChain};
}

/// The server's own dates are left to OpenSSL, which says what is wrong with them.
bool is_trusted(const CERT_CHAIN_CONTEXT& chain) {
  if ((chain.TrustStatus.dwErrorStatus & ~CERT_TRUST_IS_NOT_TIME_VALID) != 0 || chain.cChain == 0) return false;
  const CERT_SIMPLE_CHAIN& path = *chain.rgpChain[0];
  for (DWORD index = 1; index < path.cElement; ++index) {
    if (path.rgpElement[index]->TrustStatus.dwErrorStatus != 0) return false;
  }
  return true;
}

}  // namespace

// OpenSSL's default folder is a path on the machine that built it. On a player's, anyone might create it.
void load_system_authorities(SSL_CTX* /*context*/) {}

// Copying the ROOT store would miss the roots that Windows has yet to download, and its lists of distrusted ones.
openssl::Certificates system_anchors_for(X509_STORE_CTX* chain) {
  const WindowsChain built = build_chain(chain);
  if (!built || !is_trusted(*built)) return nullptr;
  openssl::Certificates anchors(sk_X509_new_null());
  const CERT_SIMPLE_CHAIN& path = *built->rgpChain[0];
  const CERT_CONTEXT& issuer = *path.rgpElement[path.cElement > 1 ? 1 : 0]->pCertContext;
  const unsigned char* der = issuer.pbCertEncoded;
  if (X509* anchor = d2i_X509(nullptr, &der, static_cast<long>(issuer.cbCertEncoded)))
    sk_X509_push(anchors.get(), anchor);
  return anchors;
}

}  // namespace mayfly::detail
