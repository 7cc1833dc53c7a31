#include <algorithm>
#include <nlohmann/json.hpp>

#include "mayfly/token.h"
#include "protocol/protocol.h"
#include "schema/utf8.h"
#include "token_checker.h"

namespace mayfly {
namespace {

using nlohmann::json;

/// Larger times must be in milliseconds: as milliseconds this is in 2001, and as seconds in the year 33658.
constexpr double first_in_milliseconds = 1e12;

Error refusal(const std::string& why) { return {ErrorCode::PermissionDenied, "the token " + why}; }

/// Returns null unless `part` decodes to a JSON object.
json object_in(std::string_view part) {
  json object = json::parse(detail::from_base64url(part), nullptr, /*allow_exceptions=*/false);
  return object.is_object() ? object : json();
}

bool is_list_of_texts(const json& value) { return value.is_array() && std::ranges::all_of(value, &json::is_string); }

// cpp-jwt checks signatures for us, but its check of claims accepts a token with no expiry, throws on a list of
// audiences, and reads the system's clock.
Result<Identity> check_claims(json& claims, const TokenPolicy& policy, Seconds now) {
  // Many libraries write null for a claim that has no value.
  for (const char* name : {"nbf", "attributes"}) {
    if (claims[name].is_null()) claims.erase(name);
  }

  const json audience = claims["aud"];
  if (audience.is_array() ? std::ranges::count(audience, json(policy.audience)) == 0 : audience != policy.audience) {
    return refusal("is for another audience");
  }
  if (!claims["exp"].is_number()) return refusal("has no expiry");
  for (const char* name : {"exp", "nbf"}) {
    if (const json time = claims.value(name, json()); time.is_number() && time.get<double>() >= first_in_milliseconds)
      return refusal("has its " + std::string(name) + " in milliseconds or less, and it must be in seconds");
  }
  if (now - policy.leeway >= Seconds(claims["exp"].get<double>())) return refusal("has expired");
  if (const json start = claims.value("nbf", json(0));
      !start.is_number() || now + policy.leeway < Seconds(start.get<double>())) {
    return refusal("is not valid yet");
  }
  if (!claims["sub"].is_string() || claims["sub"].get<std::string>().empty())
    return refusal("has no text as its subject");
  const json attributes = claims.value("attributes", json::array());
  if (!is_list_of_texts(attributes)) return refusal("has attributes that are not a list of texts");
  return Identity{claims["sub"].get<std::string>(), attributes.get<std::vector<std::string>>()};
}

}  // namespace

Result<std::string> mint_token(const KeySource& key, const TokenClaims& claims) {
  const auto& [name, attributes] = claims.identity;
  if (name.empty() || claims.audience.empty())
    return Error{ErrorCode::InvalidArgument, "a token needs a subject and an audience"};
  if (!detail::is_utf8(name) || !detail::is_utf8(claims.audience) ||
      !std::ranges::all_of(attributes, detail::is_utf8)) {
    return Error{ErrorCode::InvalidArgument, "a token's subject, attributes and audience must be UTF-8"};
  }
  const Result<detail::TokenKey> signer = detail::TokenKey::read_for_signing(key);
  if (!signer) return signer.error();
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  const json header{{"alg", signer->algorithm()}, {"typ", "JWT"}};
  const json payload{{"sub", name},
                     {"attributes", attributes},
                     {"aud", claims.audience},
                     {"iat", now.count()},
                     {"exp", (now + claims.lifetime).count()}};
  std::string token = detail::to_base64url(header.dump()) + "." + detail::to_base64url(payload.dump());
  token += "." + signer->sign(token);
  if (token.size() > detail::max_token_bytes) return Error{ErrorCode::LimitExceeded, "a token may have at most 16 KiB"};
  return token;
}

Result<detail::TokenChecker> detail::TokenChecker::make(const TokenPolicy& policy) {
  if (policy.audience.empty()) {
    return Error{ErrorCode::InvalidArgument, "tokens need an audience, so that those for another service are refused"};
  }
  TokenChecker checker;
  checker.policy_ = policy;
  for (const KeySource& source : policy.keys) {
    const Result<std::vector<TokenKey>> keys = TokenKey::read_for_checking(source);
    if (!keys) return keys.error();
    checker.keys_.insert(checker.keys_.end(), keys->begin(), keys->end());
  }
  return checker;
}

Result<Identity> detail::TokenChecker::check(std::string_view token, std::chrono::system_clock::time_point now) const {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (token.empty()) return Error{ErrorCode::PermissionDenied, "this server needs a token"};
  if (token.size() > max_token_bytes) return refusal("is over 16 KiB");
  if (token.find_first_not_of(letters) != std::string_view::npos || std::ranges::count(token, '.') != 2) {
    return refusal("is not a JSON Web Token");
  }
  const std::string_view signed_part = token.substr(0, token.rfind('.'));
  const std::string_view signature = token.substr(signed_part.size() + 1);
  if (signature.empty()) return refusal("is not signed");
  // Check the signature first, so that unauthenticated JSON is never parsed.
  const auto key =
      std::ranges::find_if(keys_, [&](const TokenKey& each) { return each.has_signed(signed_part, signature); });
  if (key == keys_.end()) return refusal("is not signed with a key that this server knows");

  const std::size_t dot = signed_part.find('.');
  json header = object_in(signed_part.substr(0, dot));
  json claims = object_in(signed_part.substr(dot + 1));
  if (claims.is_null() || header["alg"] != std::string(key->algorithm()) || header.contains("crit")) {
    return refusal("has a header or claims that this server does not understand");
  }
  return check_claims(claims, policy_, now.time_since_epoch());
}

}  // namespace mayfly
