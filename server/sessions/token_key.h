#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/transport/security.h"

namespace mayfly::detail {

/// The key alone decides the algorithm. If the token could choose, an attacker could have a public key used as an HMAC
/// secret.
class TokenKey {
 public:
  /// A secret, or a private key.
  static Result<TokenKey> read_for_signing(const KeySource& source);
  /// A secret, or any number of public keys.
  static Result<std::vector<TokenKey>> read_for_checking(const KeySource& source);

  [[nodiscard]] std::string_view algorithm() const { return is_secret_ ? "HS256" : "ES256"; }

  // Signatures are in base64url.
  [[nodiscard]] std::string sign(std::string_view text) const;
  [[nodiscard]] bool has_signed(std::string_view text, std::string_view signature) const;

 private:
  TokenKey(std::string text, bool is_secret) : text_(std::move(text)), is_secret_(is_secret) {}

  static Result<TokenKey> as_secret(const KeySource& source, std::string text);

  std::string text_;
  bool is_secret_;
};

std::string to_base64url(std::string_view bytes);
/// `text` must contain only base64url characters.
std::string from_base64url(std::string_view text);

}  // namespace mayfly::detail
