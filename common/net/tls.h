#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mayfly/transport/security.h"
#include "network.h"

struct ssl_ctx_st;

namespace mayfly::detail {

struct Trust;

/// One side's settings for TLS 1.3. Copies share them.
class Tls {
 public:
  static Result<Tls> for_server(const TlsCredentials& credentials);
  static Result<Tls> for_client(const TlsTrust& trust);

  struct Validity {
    std::chrono::sys_seconds from;
    std::chrono::sys_seconds until;
    bool is_self_signed;
  };
  /// The validity period of a server's certificate.
  [[nodiscard]] Validity validity() const;

  /// The name that a client requires of the certificate at this URL.
  [[nodiscard]] const std::string& name_for(const Url& url) const;

  // These wrap `link` in TLS. The returned link is `established` once the handshake completes.
  /// The key exchange and the signature are computed on `work_queue`, if there is one.
  [[nodiscard]] std::shared_ptr<Link> accept(std::shared_ptr<Link> link, WorkQueue* work_queue = nullptr) const;
  [[nodiscard]] std::shared_ptr<Link> connect(std::shared_ptr<Link> link, const std::string& host) const;

  // For quic://, whose handshake uses GnuTLS.
  struct Pems {
    std::string chain;
    std::string key;
  };
  /// A server's certificate chain and private key.
  [[nodiscard]] Pems pems() const;
  /// Checks whether a client trusts this chain of DER certificates. The server's certificate comes first.
  [[nodiscard]] Result<> verify(std::span<const std::string_view> chain, const std::string& host) const;

 private:
  Tls();

  std::shared_ptr<Trust> trust_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace mayfly::detail
