#include "handshake.h"

#include <ngtcp2/ngtcp2_crypto_gnutls.h>

#include <asio/ip/address.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

#include "keys.h"

namespace mayfly::detail::quic {
namespace {

// Finite-field groups are left out, since a client could choose one to make each handshake far slower.
constexpr const char* priorities =
    "%DISABLE_TLS13_COMPAT_MODE:NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:"
    "-GROUP-DH-ALL";
constexpr std::string_view application_protocol = "mayfly";

gnutls_datum_t datum_of(std::string_view text) {
  return {reinterpret_cast<unsigned char*>(const_cast<char*>(text.data())), static_cast<unsigned>(text.size())};
}

void expect_success(int code) {
  if (code < 0) throw std::runtime_error(std::string("cannot start GnuTLS: ") + gnutls_strerror(code));
}

Credentials empty_credentials() {
  gnutls_certificate_credentials_t credentials = nullptr;
  expect_success(gnutls_certificate_allocate_credentials(&credentials));
  return {credentials, gnutls_certificate_free_credentials};
}

}  // namespace

Result<ServerSecrets> server_secrets(const Tls& tls, const std::string& address) {
  const Tls::Pems pems = tls.pems();
  const gnutls_datum_t chain = datum_of(pems.chain);
  const gnutls_datum_t key = datum_of(pems.key);
  Credentials credentials = empty_credentials();
  const int code = gnutls_certificate_set_x509_key_mem(credentials.get(), &chain, &key, GNUTLS_X509_FMT_PEM);
  if (code >= 0) return ServerSecrets{credentials, derive_key(pems.key + address, 0)};
  return Error{ErrorCode::InvalidArgument, std::string("quic:// cannot use the certificate: ") + gnutls_strerror(code)};
}

Handshake::Handshake(Credentials credentials) : credentials_(std::move(credentials)) {
  start(GNUTLS_SERVER);
  expect_success(ngtcp2_crypto_gnutls_configure_server_session(session_));
}

Handshake::Handshake(Tls tls, std::string host)
    : credentials_(empty_credentials()), tls_(std::move(tls)), host_(std::move(host)) {
  start(GNUTLS_CLIENT);
  expect_success(ngtcp2_crypto_gnutls_configure_client_session(session_));
  gnutls_session_set_verify_function(session_, verify);
  std::error_code is_name;
  asio::ip::make_address(host_, is_name);
  if (is_name) gnutls_server_name_set(session_, GNUTLS_NAME_DNS, host_.data(), host_.size());
}

Handshake::~Handshake() { gnutls_deinit(session_); }

void Handshake::attach(ngtcp2_conn* connection) {
  connection_ = connection;
  ngtcp2_conn_set_tls_native_handle(connection, session_);
}

void Handshake::start(unsigned side) {
  expect_success(gnutls_init(&session_, side | GNUTLS_NO_END_OF_EARLY_DATA | GNUTLS_NO_TICKETS));
  reference_ = {[](ngtcp2_crypto_conn_ref* own) { return static_cast<Handshake*>(own->user_data)->connection_; }, this};
  gnutls_session_set_ptr(session_, &reference_);
  const gnutls_datum_t protocol = datum_of(application_protocol);
  expect_success(gnutls_priority_set_direct(session_, priorities, nullptr));
  expect_success(gnutls_credentials_set(session_, GNUTLS_CRD_CERTIFICATE, credentials_.get()));
  expect_success(gnutls_alpn_set_protocols(session_, &protocol, 1, GNUTLS_ALPN_MANDATORY));
}

int Handshake::verify(gnutls_session_t session) {
  auto& self =
      *static_cast<Handshake*>(static_cast<ngtcp2_crypto_conn_ref*>(gnutls_session_get_ptr(session))->user_data);
  unsigned count = 0;
  const gnutls_datum_t* certificates = gnutls_certificate_get_peers(session, &count);
  std::vector<std::string_view> chain;
  for (const gnutls_datum_t& certificate : std::span(certificates, count))
    chain.emplace_back(reinterpret_cast<const char*>(certificate.data), certificate.size);
  const Result<> trusted = self.tls_->verify(chain, self.host_);
  if (trusted) return 0;
  self.rejection_ = trusted.error().message;
  return GNUTLS_E_CERTIFICATE_ERROR;
}

}  // namespace mayfly::detail::quic
