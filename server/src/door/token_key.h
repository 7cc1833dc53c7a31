#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "mayfly/transport/security.h"

namespace mayfly::detail {

/// The key alone decides the algorithm. A token that could choose would have a public key used as a secret.
class TokenKey {
 public:
  enum class Use : std::uint8_t { Signing, Checking };

  static Result<TokenKey> read(const KeySource& source, Use use);

  [[nodiscard]] std::string_view algorithm() const { return is_secret_ ? "HS256" : "ES256"; }

  // Signatures are in base64url.
  [[nodiscard]] std::string sign(std::string_view text) const;
  [[nodiscard]] bool has_signed(std::string_view text, std::string_view signature) const;

 private:
  TokenKey(std::string text, bool is_secret) : text_(std::move(text)), is_secret_(is_secret) {}

  std::string text_;
  bool is_secret_;
};

std::string to_base64url(std::string_view bytes);
/// `text` must have no other letters.
std::string from_base64url(std::string_view text);

}  // namespace mayfly::detail
