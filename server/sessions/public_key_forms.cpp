#include "public_key_forms.h"

#include <openssl/asn1.h>
#include <openssl/ec.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/letter_case.h"
#include "net/openssl.h"
#include "token_key.h"

namespace mayfly::detail {
namespace {

/// No key is shorter, and shorter strings would too often match by chance.
constexpr std::size_t min_key_bytes = 40;

constexpr std::string_view hex_letters = "0123456789abcdefABCDEF:";
constexpr std::string_view base64_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/-_";

const unsigned char* octets_of(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

/// Looks for the markers of PEM and similar formats, JSON Web Keys, .NET's XML and SSH keys.
bool has_key_label(std::string_view text) {
  constexpr auto labels =
      std::to_array<std::string_view>({"--begin", "public key--", "\"kty\"", "'kty'", "\"kty\\\"", "keyvalue>",
                                       "ssh-rsa", "ssh-dss", "ssh-ed25519", "ecdsa-sha2-"});
  const std::string lowered = lower_case(text);
  return std::ranges::any_of(labels, [&](std::string_view label) { return lowered.find(label) != std::string::npos; });
}

void free_sequence(ASN1_SEQUENCE_ANY* sequence) { sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free); }

/// Every key, certificate and request in DER is a sequence that starts with another, a number or an identifier.
bool is_der(std::string_view bytes) {
  const unsigned char* start = octets_of(bytes);
  const std::unique_ptr<ASN1_SEQUENCE_ANY, openssl::Free<free_sequence>> sequence(
      d2i_ASN1_SEQUENCE_ANY(nullptr, &start, static_cast<long>(bytes.size())));
  if (!sequence || sk_ASN1_TYPE_num(sequence.get()) < 2) return false;
  const int first = ASN1_TYPE_get(sk_ASN1_TYPE_value(sequence.get(), 0));
  return first == V_ASN1_SEQUENCE || first == V_ASN1_INTEGER || first == V_ASN1_OBJECT;
}

/// An uncompressed elliptic-curve point, with or without its prefix byte.
bool is_curve_point(std::string bytes) {
  if (bytes.size() % 2 == 0) bytes.insert(0, 1, POINT_CONVERSION_UNCOMPRESSED);
  constexpr std::array curves{NID_X9_62_prime256v1, NID_secp256k1, NID_secp384r1, NID_secp521r1};
  return bytes.front() == POINT_CONVERSION_UNCOMPRESSED && std::ranges::any_of(curves, [&](int curve) {
           const std::unique_ptr<EC_GROUP, openssl::Free<EC_GROUP_free>> group(EC_GROUP_new_by_curve_name(curve));
           const std::unique_ptr<EC_POINT, openssl::Free<EC_POINT_free>> point(EC_POINT_new(group.get()));
           return point && EC_POINT_oct2point(group.get(), point.get(), octets_of(bytes), bytes.size(), nullptr) == 1;
         });
}

/// The `n` of a JSON Web Key: 2,048, 3,072 or 4,096 bits in base64url, with no small factor. About one in forty random
/// secrets of exactly that length and encoding also matches.
bool is_rsa_modulus(std::string_view text) {
  constexpr BN_ULONG factors_tried = 65'536;
  if (text.find_first_not_of(base64_letters) != std::string_view::npos ||
      text.find_first_of("+/") != std::string_view::npos || text.size() % 4 == 1) {
    return false;
  }
  const std::string bytes = from_base64url(text);
  const std::unique_ptr<BIGNUM, openssl::Free<BN_free>> number(
      BN_bin2bn(octets_of(bytes), static_cast<int>(bytes.size()), nullptr));
  const int bits = number ? BN_num_bits(number.get()) : 0;
  if (bits != 2048 && bits != 3072 && bits != 4096) return false;
  for (BN_ULONG factor = 2; factor < factors_tried; ++factor) {
    if (BN_mod_word(number.get(), factor) == 0) return false;
  }
  return true;
}

std::string from_hex(const std::string& digits) {
  std::string bytes(digits.size(), '\0');
  std::size_t size = 0;
  const bool is_read = OPENSSL_hexstr2buf_ex(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), &size,
                                             digits.c_str(), ':') == 1;
  bytes.resize(is_read ? size : 0);
  return bytes;
}

std::vector<std::string> runs_of(std::string_view letters, std::string_view text) {
  std::vector<std::string> runs;
  for (std::size_t start = 0; (start = text.find_first_of(letters, start)) != std::string_view::npos;)
    start += runs.emplace_back(text.substr(start, text.find_first_not_of(letters, start) - start)).size();
  return runs;
}

/// A multi-line key is often flattened to one line, with spaces or a literal "\n" at the breaks.
std::string without_breaks(std::string text) {
  for (const std::string_view gap : {"\\r", "\\n", "\\", " ", "\t", "\r", "\n"}) {
    for (std::size_t position = 0; (position = text.find(gap, position)) != std::string::npos;)
      text.erase(position, gap.size());
  }
  return text;
}

std::vector<std::string> decodings_of(std::string_view text) {
  std::vector<std::string> decodings;
  for (const std::string& form : {std::string(text), without_breaks(std::string(text))}) {
    for (const std::string& run : runs_of(hex_letters, form)) decodings.push_back(from_hex(run));
    for (std::string& run : runs_of(base64_letters, form)) {
      std::ranges::replace(run, '+', '-');
      std::ranges::replace(run, '/', '_');
      if (run.size() >= min_key_bytes && run.size() % 4 != 1) decodings.push_back(from_base64url(run));
    }
  }
  std::erase_if(decodings, [](const std::string& bytes) { return bytes.size() < min_key_bytes; });
  return decodings;
}

/// Decodes up to `layers` times, since secret stores may encode a value that is already encoded.
bool holds_key(std::string_view text, int layers) {
  if (has_key_label(text)) return true;
  return layers > 0 && std::ranges::any_of(decodings_of(text), [layers](const std::string& bytes) {
           return is_der(bytes) || is_curve_point(bytes) || holds_key(bytes, layers - 1);
         });
}

}  // namespace

bool looks_like_public_key(std::string_view text) {
  const bool is_found = text.starts_with("https://") || text.starts_with("http://") || is_rsa_modulus(text) ||
                        holds_key(text, /*layers=*/2);
  ERR_clear_error();
  return is_found;
}

}  // namespace mayfly::detail
