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
  /// Of a server's own certificate.
  [[nodiscard]] Validity validity() const;

  // The result is established once the handshake is over.
  [[nodiscard]] std::shared_ptr<Link> accept(std::shared_ptr<Link> link) const;
  [[nodiscard]] std::shared_ptr<Link> connect(std::shared_ptr<Link> link, const std::string& host) const;

  // For quic://, whose handshake is another library's.
  struct Pems {
    std::string chain;
    std::string key;
  };
  /// A server's.
  [[nodiscard]] Pems pems() const;
  /// Whether a client trusts these DER certificates, of which the first is the server's own.
  [[nodiscard]] Result<> verify(std::span<const std::string_view> chain, const std::string& host) const;

 private:
  Tls();

  std::shared_ptr<Trust> trust_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace mayfly::detail
