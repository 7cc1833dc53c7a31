#pragma once

#include <gnutls/gnutls.h>
#include <ngtcp2/ngtcp2_crypto.h>

#include <memory>
#include <optional>
#include <string>

#include "tls.h"

namespace mayfly::detail::quic {

using Credentials = std::shared_ptr<gnutls_certificate_credentials_st>;

struct ServerSecrets {
  Credentials credentials;
  /// Derived from the private key and the address, so a restarted server can send stateless resets to its old clients.
  std::string reset_key;
};

Result<ServerSecrets> server_secrets(const Tls& tls, const std::string& address);

/// One connection's TLS session. It uses GnuTLS, since OpenSSL 3.0 does not support QUIC, but certificates are verified
/// by the same code as for tls://.
class Handshake {
 public:
  /// The server side.
  explicit Handshake(Credentials credentials);
  /// The client side.
  Handshake(Tls tls, std::string host);
  Handshake(const Handshake&) = delete;
  Handshake& operator=(const Handshake&) = delete;
  ~Handshake();

  void attach(ngtcp2_conn* connection);
  [[nodiscard]] bool has_sent_finished() const {
    return gnutls_handshake_get_last_out(session_) == GNUTLS_HANDSHAKE_FINISHED;
  }
  /// Why the server's certificate was refused; empty if it was not.
  [[nodiscard]] const std::string& rejection() const { return rejection_; }

 private:
  void start(unsigned side);
  static int verify(gnutls_session_t session);

  Credentials credentials_;
  std::optional<Tls> tls_;
  std::string host_;
  std::string rejection_;
  gnutls_session_t session_ = nullptr;
  ngtcp2_conn* connection_ = nullptr;
  ngtcp2_crypto_conn_ref reference_{};
};

}  // namespace mayfly::detail::quic
