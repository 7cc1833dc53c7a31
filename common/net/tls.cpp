#include "tls.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cctype>

#include "base/letter_case.h"
#include "base/printable.h"
#include "keys.h"
#include "openssl.h"
#include "system_trust.h"
#include "tls_link.h"
#include "trust.h"

namespace mayfly::detail {
namespace {

/// Normalises to the format of fingerprint_of(). Also accepts the output of `openssl x509 -fingerprint`.
Result<std::string> normalise_fingerprint(std::string text) {
  text.erase(0, text.rfind('=') + 1);
  std::erase(text, ':');
  text = lower_case(text);
  if (text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos) return text;
  return Error{ErrorCode::InvalidArgument, "a fingerprint is a SHA-256: 64 hexadecimal digits, with or without colons"};
}

bool expect_host(X509_VERIFY_PARAM* checks, const std::string& host) {
  X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  // OpenSSL would match a leading dot against every subdomain.
  return X509_VERIFY_PARAM_set1_ip_asc(checks, host.c_str()) == 1 ||
         (!host.starts_with('.') && X509_VERIFY_PARAM_set1_host(checks, host.c_str(), 0) == 1);
}

}  // namespace

Tls::Tls() : trust_(std::make_shared<Trust>()) {
  ERR_clear_error();
  context_.reset(SSL_CTX_new(TLS_method()), [trust = trust_](SSL_CTX* context) { SSL_CTX_free(context); });
  if (!context_) throw std::runtime_error("cannot start OpenSSL: " + openssl::take_error());
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_3_VERSION);
  // Mayfly resumes sessions in its own protocol, so TLS needs no tickets or session cache.
  SSL_CTX_set_num_tickets(context_.get(), 0);
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_default_passwd_cb(context_.get(), openssl::no_passphrase);
}

Result<Tls> Tls::for_server(const TlsCredentials& credentials) {
  if (credentials.certificate_file.empty() || (credentials.key.file.empty() && credentials.key.variable.empty())) {
    return Error{ErrorCode::InvalidArgument,
                 "tls://, wss:// or quic:// needs a certificate and its key; `mayfly cert` makes a pair"};
  }
  Tls tls;
  const std::string name = describe(KeySource{.file = credentials.certificate_file});
  if (SSL_CTX_use_certificate_chain_file(tls.context_.get(), credentials.certificate_file.c_str()) != 1) {
    return Error{ErrorCode::FileFailed, "cannot read a PEM certificate from " + name + ": " + openssl::take_error()};
  }
  const Result<std::string> pem = read_key(credentials.key);
  if (!pem) return pem.error();
  const openssl::Key key = openssl::private_key_in(*pem);
  if (!key) {
    return Error{ErrorCode::Malformed,
                 describe(credentials.key) + " holds no PEM private key that is free of a passphrase"};
  }
  if (SSL_CTX_use_PrivateKey(tls.context_.get(), key.get()) != 1 ||
      SSL_CTX_check_private_key(tls.context_.get()) != 1) {
    return Error{ErrorCode::InvalidArgument, describe(credentials.key) + " is not the key of " + name};
  }
  return tls;
}

Result<Tls> Tls::for_client(const TlsTrust& trust) {
  const bool is_pinned = !trust.fingerprint.empty();
  if (is_pinned && !trust.authority_file.empty()) {
    return Error{ErrorCode::InvalidArgument, "trust either an authority or a fingerprint, and not both"};
  }
  if (is_pinned && !trust.server_name.empty())
    return Error{ErrorCode::InvalidArgument, "a fingerprint ignores names, so leave the server's name out"};
  Tls tls;
  tls.trust_->server_name = trust.server_name;
  SSL_CTX* context = tls.context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(
      context, [](X509_STORE_CTX* chain, void* own) { return static_cast<Trust*>(own)->verify(chain); },
      tls.trust_.get());
  if (is_pinned) {
    Result<std::string> fingerprint = normalise_fingerprint(trust.fingerprint);
    if (!fingerprint) return fingerprint.error();
    tls.trust_->fingerprint = std::move(*fingerprint);
  } else if (trust.authority_file.empty()) {
    load_system_authorities(context);
  } else if (SSL_CTX_load_verify_file(context, trust.authority_file.c_str()) == 1) {
    tls.trust_->anchors.reset(X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(context)));
  } else {
    return Error{ErrorCode::FileFailed,
                 "cannot read PEM certificates from " + printable(trust.authority_file) + ": " + openssl::take_error()};
  }
  return tls;
}

Tls::Validity Tls::validity() const {
  X509* certificate = SSL_CTX_get0_certificate(context_.get());
  const auto time_of = [](const ASN1_TIME* time) {
    int days = 0;
    int seconds = 0;
    ASN1_TIME_diff(&days, &seconds, nullptr, time);
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) + std::chrono::days{days} +
           std::chrono::seconds{seconds};
  };
  return {time_of(X509_get0_notBefore(certificate)), time_of(X509_get0_notAfter(certificate)),
          X509_self_signed(certificate, /*verify_signature=*/0) == 1};
}

std::shared_ptr<Link> Tls::accept(std::shared_ptr<Link> link, WorkQueue* work_queue) const {
  auto secured = std::make_shared<TlsLink>(context_, std::move(link), work_queue);
  SSL_set_accept_state(secured->session());
  return secured;
}

const std::string& Tls::name_for(const Url& url) const {
  return trust_->server_name.empty() ? url.host : trust_->server_name;
}

std::shared_ptr<Link> Tls::connect(std::shared_ptr<Link> link, const std::string& host) const {
  auto secured = std::make_shared<TlsLink>(context_, std::move(link));
  SSL* session = secured->session();
  SSL_set_connect_state(session);
  X509_VERIFY_PARAM* checks = SSL_get0_param(session);
  const bool is_named = expect_host(checks, host) && (X509_VERIFY_PARAM_get0_host(checks, 0) == nullptr ||
                                                      SSL_set_tlsext_host_name(session, host.c_str()) == 1);
  if (!is_named) secured->end = "no certificate can have that host name";
  secured->decode();
  return secured;
}

Tls::Pems Tls::pems() const {
  STACK_OF(X509)* issuers = nullptr;
  SSL_CTX_get0_chain_certs(context_.get(), static_cast<void*>(&issuers));
  return {openssl::text_from([&](BIO* out) {
            PEM_write_bio_X509(out, SSL_CTX_get0_certificate(context_.get()));
            for (int index = 0; index < sk_X509_num(issuers); ++index)
              PEM_write_bio_X509(out, sk_X509_value(issuers, index));
          }),
          openssl::text_from([&](BIO* out) {
            PEM_write_bio_PrivateKey(out, SSL_CTX_get0_privatekey(context_.get()), nullptr, nullptr, 0, nullptr,
                                     nullptr);
          })};
}

Result<> Tls::verify(std::span<const std::string_view> chain, const std::string& host) const {
  const auto refusal = [](int verdict) { return Error{ErrorCode::ConnectFailed, openssl::describe_verdict(verdict)}; };
  const openssl::Certificates certificates(sk_X509_new_null());
  for (const std::string_view der : chain) {
    X509* certificate = d2i_X509_bio(openssl::reader_of(der).get(), nullptr);
    if (certificate == nullptr) return refusal(X509_V_ERR_UNSPECIFIED);
    sk_X509_push(certificates.get(), certificate);
  }
  const openssl::Verification store(X509_STORE_CTX_new());
  if (chain.empty() || X509_STORE_CTX_init(store.get(), SSL_CTX_get_cert_store(context_.get()),
                                           sk_X509_value(certificates.get(), 0), certificates.get()) != 1) {
    return refusal(X509_V_ERR_UNSPECIFIED);
  }
  X509_STORE_CTX_set_default(store.get(), "ssl_server");
  X509_VERIFY_PARAM* checks = X509_STORE_CTX_get0_param(store.get());
  X509_VERIFY_PARAM_set_auth_level(checks, SSL_CTX_get_security_level(context_.get()));
  if (!expect_host(checks, host)) return refusal(X509_V_ERR_HOSTNAME_MISMATCH);
  if (trust_->verify(store.get()) == 1) return {};
  return refusal(X509_STORE_CTX_get_error(store.get()));
}

}  // namespace mayfly::detail
