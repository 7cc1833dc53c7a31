#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/transport/security.h"

struct evp_pkey_st;

namespace mayfly::detail {

/// The key alone decides the algorithm. If the token could choose, an attacker could have a public key used as an HMAC
/// secret.
class TokenKey {
 public:
  /// A secret, or a private key.
  static Result<TokenKey> read_for_signing(const KeySource& source);
  /// A secret, or any number of public keys.
  static Result<std::vector<TokenKey>> read_for_checking(const KeySource& source);

  /// Nothing unless it is a key for one of the algorithms.
  static std::optional<TokenKey> from_public_pem(std::string pem, std::string id = {});

  [[nodiscard]] std::string_view algorithm() const { return algorithm_; }
  /// Whether a token or a key set may name the algorithm so.
  [[nodiscard]] bool is_for(std::string_view name) const {
    return name == algorithm_ || (name == "Ed25519" && algorithm_ == "EdDSA");
  }
  /// The `kid` that a key set gave it, if any.
  [[nodiscard]] const std::string& id() const { return id_; }

  // Signatures are in base64url.
  [[nodiscard]] std::string sign(std::string_view text) const;
  [[nodiscard]] bool has_signed(std::string_view text, std::string_view signature) const;

 private:
  TokenKey(std::string text, std::string_view algorithm, std::shared_ptr<evp_pkey_st> key = {}, std::string id = {})
      : text_(std::move(text)), algorithm_(algorithm), key_(std::move(key)), id_(std::move(id)) {}

  static Result<TokenKey> as_secret(const KeySource& source, std::string text);

  std::string text_;
  std::string_view algorithm_;
  /// Null for a secret.
  std::shared_ptr<evp_pkey_st> key_;
  std::string id_;
};

inline constexpr std::string_view base64url_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

std::string to_base64url(std::string_view bytes);
/// `text` must contain only base64url characters.
std::string from_base64url(std::string_view text);

}  // namespace mayfly::detail
