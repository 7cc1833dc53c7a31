#pragma once

#include <fstream>

#include "mayfly/server.h"
#include "mayfly/token.h"
#include "net/certificate.h"
#include "support/scratch_folder.h"

namespace mayfly {

/// A fresh certificate and a secret for tokens, in files.
class Keys {
  test::ScratchFolder folder_;

 public:
  static constexpr std::string_view secret_text = "0123456789abcdef0123456789abcdef";

  explicit Keys(const std::vector<std::string>& hosts = {"127.0.0.1"}, int days = 1) {
    const detail::Certificate made = detail::make_certificate(hosts, days).value();
    tls = {file("cert.pem", made.pem), {file("key.pem", made.key_pem)}};
    fingerprint = made.fingerprint;
  }

  [[nodiscard]] std::string file(const std::string& name, std::string_view text) const {
    return detail::to_utf8(folder_.path() / folder_.write(name, std::string(text)));
  }

  [[nodiscard]] ServerOptions with_tls(ServerOptions options = {}) const { return over("tls", std::move(options)); }

  /// Returns options that listen on a free port with that scheme.
  [[nodiscard]] ServerOptions over(const std::string& scheme, ServerOptions options) const {
    options.url = scheme + "://127.0.0.1:0";
    if (scheme != "tcp" && scheme != "ws") options.tls = tls;
    return options;
  }

  [[nodiscard]] TokenPolicy policy() const { return {{secret}, "game"}; }
  [[nodiscard]] std::string token(const std::string& name) const {
    return mint_token(secret, {{name}, "game"}).value();
  }

  TlsCredentials tls;
  std::string fingerprint;
  KeySource secret{file("secret", secret_text)};
};

}  // namespace mayfly
