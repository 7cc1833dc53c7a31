#include "certificate.h"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/x509v3.h>

#include "base/printable.h"
#include "openssl.h"

namespace mayfly::detail {
namespace {

/// In OpenSSL's syntax for subjectAltName.
Result<std::string> list_names(std::span<const std::string> hosts) {
  constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_*";
  std::string names;
  for (const std::string& host : hosts) {
    const std::unique_ptr<ASN1_OCTET_STRING, openssl::Free<ASN1_OCTET_STRING_free>> address(
        a2i_IPADDRESS(host.c_str()));
    if (!address && (host.empty() || host.find_first_not_of(name_letters) != std::string::npos)) {
      return Error{ErrorCode::InvalidArgument, "'" + printable(host) + "' is not a host name or an address"};
    }
    names += (names.empty() ? "" : ",") + std::string(address ? "IP:" : "DNS:") + host;
  }
  return names;
}

bool add_extension(X509* certificate, int kind, const std::string& value) {
  const std::unique_ptr<X509_EXTENSION, openssl::Free<X509_EXTENSION_free>> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()));
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool fill_in(X509* certificate, EVP_PKEY* key, const std::string& names, int days) {
  constexpr int serial_bits = 127;
  // For clients whose clocks are behind.
  constexpr int backdated_days = -1;
  const std::unique_ptr<BIGNUM, openssl::Free<BN_free>> serial(BN_new());
  X509_NAME* subject = X509_get_subject_name(certificate);
  const auto* title = reinterpret_cast<const unsigned char*>("Mayfly development");
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         BN_rand(serial.get(), serial_bits, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) == 1 &&
         BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
         X509_time_adj_ex(X509_getm_notBefore(certificate), backdated_days, 0, nullptr) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr &&
         X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, title, -1, -1, 0) == 1 &&
         X509_set_issuer_name(certificate, subject) == 1 && X509_set_pubkey(certificate, key) == 1 &&
         add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
         add_extension(certificate, NID_ext_key_usage, "serverAuth") &&
         add_extension(certificate, NID_subject_alt_name, names) && X509_sign(certificate, key, EVP_sha256()) > 0;
}

std::string text_in(const openssl::Bio& memory) {
  char* bytes = nullptr;
  const auto size = BIO_get_mem_data(memory.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

}  // namespace

Result<Certificate> make_certificate(std::span<const std::string> hosts, int days) {
  const Result<std::string> names = list_names(hosts);
  if (!names) return names.error();
  ERR_clear_error();
  const openssl::Key key(EVP_EC_gen("P-256"));
  const openssl::Certificate certificate(X509_new());
  const openssl::Bio pem(BIO_new(BIO_s_mem()));
  const openssl::Bio key_pem(BIO_new(BIO_s_mem()));
  if (!key || !certificate || !fill_in(certificate.get(), key.get(), *names, days) ||
      PEM_write_bio_X509(pem.get(), certificate.get()) != 1 ||
      PEM_write_bio_PrivateKey(key_pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    return Error{ErrorCode::InvalidArgument, "cannot make a certificate: " + openssl::take_error()};
  }
  return Certificate{text_in(pem), text_in(key_pem), openssl::fingerprint_of(certificate.get())};
}

}  // namespace mayfly::detail
