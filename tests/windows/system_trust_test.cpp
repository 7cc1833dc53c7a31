// A client with no trust of its own asks Windows. The test adds a root to the user's store, and removes it again.

#include <windows.h>
// This needs windows.h first, and OpenSSL's headers after it.
#include <wincrypt.h>
// Their order matters too.
#include <openssl/x509v3.h>

#include "net/openssl.h"
#include "support/keys.h"
#include "support/story.h"

namespace mayfly {
namespace {

namespace openssl = detail::openssl;

struct Signed {
  openssl::Key key{EVP_EC_gen("P-256")};
  openssl::Certificate certificate{X509_new()};

  /// Signs itself if `issuer` is null. It is an authority unless `host` is given.
  Signed(const std::string& name, const Signed* issuer, const std::string& host = {}, int days = 1) {
    X509* own = certificate.get();
    const Signed& signer = issuer != nullptr ? *issuer : *this;
    static int serial = 0;
    X509_set_version(own, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(own), ++serial);
    X509_time_adj_ex(X509_getm_notBefore(own), -2, 0, nullptr);
    X509_time_adj_ex(X509_getm_notAfter(own), days, 0, nullptr);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    X509_set_issuer_name(own, X509_get_subject_name(signer.certificate.get()));
    X509_set_pubkey(own, key.get());
    X509_EXTENSION* extension =
        host.empty() ? X509V3_EXT_conf_nid(nullptr, nullptr, NID_basic_constraints, "critical,CA:TRUE")
                     : X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, ("IP:" + host).c_str());
    X509_add_ext(own, extension, -1);
    X509_EXTENSION_free(extension);
    X509_sign(own, signer.key.get(), EVP_sha256());
  }
};

class WindowsTrust : public ::testing::Test {
 protected:
  WindowsTrust() {
    const std::string der = openssl::text_from([&](BIO* out) { i2d_X509_bio(out, root.certificate.get()); });
    EXPECT_TRUE(CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, reinterpret_cast<const BYTE*>(der.data()),
                                                 static_cast<DWORD>(der.size()), CERT_STORE_ADD_NEW, &added));
    CertControlStore(store, 0, CERT_STORE_CTRL_COMMIT, nullptr);
  }
  ~WindowsTrust() override {
    CertDeleteCertificateFromStore(added);
    CertCloseStore(store, 0);
  }

  /// Why a client was refused by a server with that chain, or nothing if it joined.
  std::string verdict(const Signed& server, const Signed& issuer) {
    const std::string chain = openssl::text_from([&](BIO* out) {
      for (const Signed* each : {&server, &issuer}) PEM_write_bio_X509(out, each->certificate.get());
    });
    const std::string key = openssl::text_from(
        [&](BIO* out) { PEM_write_bio_PrivateKey(out, server.key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
    Rig rig{game::schema(),
            {.url = "tls://127.0.0.1:0",
             .tls = {folder.write("chain.pem", chain), {folder.write("key.pem", key)}},
             .logger = Log::silent()}};
    Client& client = rig.add_client({.logger = Log::silent()});
    Tape<Disconnected> ends(client);
    EXPECT_TRUE(rig.run_until([&] { return client.synchronized() || !ends.seen.empty(); }));
    return ends.seen.empty() ? "" : ends.seen[0].message;
  }

  test::ScratchFolder folder;
  Signed root{"Mayfly test root", nullptr};
  HCERTSTORE store = CertOpenSystemStoreW(0, L"ROOT");
  const CERT_CONTEXT* added = nullptr;
};

// One test, since Wine reads the store only once in a process.
TEST_F(WindowsTrust, OnlyAValidChainToARootInTheStoreForTheRightHostIsAccepted) {
  const Signed middle("middle", &root);
  EXPECT_EQ(verdict({"server", &middle, "127.0.0.1"}, middle), "");
  EXPECT_THAT(verdict({"server", &middle, "127.0.0.2"}, middle), HasSubstr("mismatch"));

  const Signed expired("expired", &root, {}, -1);
  const Signed stranger("stranger", nullptr);
  const Signed impostor("Mayfly test root", nullptr);
  const Signed no_authority("no authority", &root, "127.0.0.2");
  for (const Signed* issuer : {&expired, &stranger, &impostor, &no_authority})
    EXPECT_THAT(verdict({"server", issuer, "127.0.0.1"}, *issuer), HasSubstr("certificate"));
}

}  // namespace
}  // namespace mayfly
