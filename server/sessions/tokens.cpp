#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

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

/// A name with dots is a path into nested objects, unless a claim has that very name.
Result<std::vector<std::string>> attributes_in(const json& claims, const std::string& name) {
  const json* value = &claims;
  std::string rest = name;
  for (std::size_t dot = 0; !value->contains(rest) && (dot = rest.find('.')) != std::string::npos;) {
    if (!value->contains(rest.substr(0, dot))) break;
    value = &value->at(rest.substr(0, dot));
    rest.erase(0, dot + 1);
  }
  if (!value->contains(rest) || value->at(rest).is_null()) return std::vector<std::string>();
  value = &value->at(rest);
  if (is_list_of_texts(*value)) return value->get<std::vector<std::string>>();
  if (!value->is_string() || name == TokenPolicy{}.attributes_claim)
    return refusal("has attributes that are not a list of texts");
  // OAuth writes a scope as words.
  std::istringstream words(value->get<std::string>());
  return std::vector<std::string>(std::istream_iterator<std::string>(words), {});
}

bool is_well_formed(std::string_view token) {
  return token.size() <= detail::max_token_bytes && std::ranges::count(token, '.') == 2 &&
         token.find_first_not_of(std::string(detail::base64url_letters) + '.') == std::string_view::npos;
}

// cpp-jwt checks signatures for us, but its check of claims accepts a token with no expiry, throws on a list of
// audiences, and reads the system's clock.
Result<Identity> check_claims(json& claims, const TokenPolicy& policy, Seconds now) {
  // Many libraries write null for a claim that has no value.
  if (claims["nbf"].is_null()) claims.erase("nbf");

  if (!policy.issuer.empty() && claims["iss"] != policy.issuer) return refusal("is from another issuer");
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
  Result<std::vector<std::string>> attributes = attributes_in(claims, policy.attributes_claim);
  if (!attributes) return attributes.error();
  return Identity{claims["sub"].get<std::string>(), std::move(*attributes)};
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

std::string detail::TokenChecker::key_id_of(std::string_view token) {
  if (!is_well_formed(token)) return {};
  json header = object_in(token.substr(0, token.find('.')));
  return header["kid"].is_string() ? header["kid"].get<std::string>() : "";
}

Result<Identity> detail::TokenChecker::check(std::string_view token, std::chrono::system_clock::time_point now,
                                             std::span<const TokenKey> key_set) const {
  if (token.empty()) return Error{ErrorCode::PermissionDenied, "this server needs a token"};
  if (token.size() > max_token_bytes) return refusal("is over 16 KiB");
  if (!is_well_formed(token)) return refusal("is not a JSON Web Token");
  const std::string_view signed_part = token.substr(0, token.rfind('.'));
  const std::string_view signature = token.substr(signed_part.size() + 1);
  if (signature.empty()) return refusal("is not signed");
  // Check the signature first, so that unauthenticated claims are never parsed.
  const std::string id = key_set.empty() ? "" : key_id_of(token);
  const auto is_signer = [&](const TokenKey& each) {
    return (id.empty() || each.id().empty() || each.id() == id) && each.has_signed(signed_part, signature);
  };
  const TokenKey* key = nullptr;
  for (const std::span<const TokenKey> keys : {key_set, std::span(keys_)}) {
    if (const auto found = key == nullptr ? std::ranges::find_if(keys, is_signer) : keys.end(); found != keys.end())
      key = &*found;
  }
  if (key == nullptr) return refusal("is not signed with a key that this server knows");

  const std::size_t dot = signed_part.find('.');
  json header = object_in(signed_part.substr(0, dot));
  json claims = object_in(signed_part.substr(dot + 1));
  if (claims.is_null() || !header["alg"].is_string() || !key->is_for(header["alg"].get<std::string>()) ||
      header.contains("crit")) {
    return refusal("has a header or claims that this server does not understand");
  }
  return check_claims(claims, policy_, now.time_since_epoch());
}

}  // namespace mayfly
