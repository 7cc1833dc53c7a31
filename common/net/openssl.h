#pragma once

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace mayfly::detail::openssl {

template <auto free>
struct Free {
  void operator()(auto* object) const { free(object); }
};

using Bio = std::unique_ptr<BIO, Free<BIO_free>>;
using Key = std::unique_ptr<EVP_PKEY, Free<EVP_PKEY_free>>;
using Certificate = std::unique_ptr<X509, Free<X509_free>>;
using Verification = std::unique_ptr<X509_STORE_CTX, Free<X509_STORE_CTX_free>>;

inline void free_certificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }
using Certificates = std::unique_ptr<STACK_OF(X509), Free<free_certificates>>;

inline Bio reader_of(std::string_view text) { return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

/// What `write` writes to the BIO that it is given.
template <class Write>
std::string text_from(Write write) {
  const openssl::Bio memory(BIO_new(BIO_s_mem()));
  write(memory.get());
  char* bytes = nullptr;
  const auto size = BIO_get_mem_data(memory.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

/// Without this callback, OpenSSL would prompt at the terminal for the passphrase of an encrypted key.
inline int no_passphrase(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) { return -1; }

/// Null if `pem` holds no private key.
inline Key private_key_in(std::string_view pem) {
  return Key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_passphrase, nullptr));
}
inline Key public_key_in(std::string_view pem) {
  return Key(PEM_read_bio_PUBKEY(reader_of(pem).get(), nullptr, no_passphrase, nullptr));
}

/// Describes why the last OpenSSL call on this thread failed, and clears the error queue.
inline std::string take_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "an unknown error";
}

/// Why the other end's certificate was refused.
inline std::string describe_verdict(long verdict) {
  if (verdict == X509_V_ERR_APPLICATION_VERIFICATION) return "its certificate does not have the pinned fingerprint";
  return std::string("its certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
}

/// The certificate's SHA-256, in lower-case hexadecimal.
inline std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, 32> digest{};
  X509_digest(certificate, EVP_sha256(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace mayfly::detail::openssl
