#include "authenticator.h"

#include <spdlog/logger.h>

#include "base/printable.h"
#include "mayfly/reactive/standard.h"
#include "protocol/goodbye_text.h"

namespace mayfly::detail {

Result<> Authenticator::load_keys() {
  const TokenPolicy& policy = options_.tokens;
  if (!policy.is_required()) {
    // A setting that would be ignored gives a false sense of safety.
    if (policy.audience.empty() && policy.issuer.empty()) return {};
    return Error{ErrorCode::InvalidArgument, std::string("there is an ") +
                                                 (policy.audience.empty() ? "issuer" : "audience") +
                                                 ", but no key to check tokens with"};
  }
  Result<TokenChecker> tokens = TokenChecker::make(policy);
  if (!tokens) return tokens.error();
  if (key_set_) {
    key_set_->refresh();
  } else if (!policy.jwks.empty()) {
    Result<std::unique_ptr<KeySetCache>> key_set = KeySetCache::open(policy, logger_);
    if (!key_set) return key_set.error();
    key_set_ = std::move(*key_set);
  }
  tokens_ = std::move(*tokens);
  return {};
}

bool Authenticator::awaits_keys(PendingConnection& pending, const wire::Hello& hello) {
  if (!key_set_) return false;
  if (pending.awaited_refresh == 0) {
    const std::string id = TokenChecker::key_id_of(hello.token());
    if (id.empty() || std::ranges::count(*key_set_->keys(), id, &TokenKey::id) != 0) return false;
    pending.awaited_refresh = key_set_->refresh();
  }
  return !key_set_->has_finished(pending.awaited_refresh);
}

std::optional<Identity> Authenticator::identify(MessageStream& stream, const wire::Hello& hello) {
  Result<Identity> identity = check(hello, stream.address());
  if (identity && hello.inspects() && !identity->has(inspector_attribute)) {
    identity = Error{ErrorCode::PermissionDenied,
                     "inspecting takes the attribute 'inspector', from a token or from a server that runs with --dev"};
  }
  if (identity) return std::move(*identity);
  stream.close(DisconnectReason::Refused, goodbye_text(identity.error().message));
  return std::nullopt;
}

Result<Identity> Authenticator::check(const wire::Hello& hello, const std::string& address) {
  try {
    const auto keys = key_set_ ? key_set_->keys() : std::make_shared<const std::vector<TokenKey>>();
    Result<Identity> bearer =
        tokens_ ? tokens_->check(hello.token(), std::chrono::system_clock::now(), *keys) : Identity{};
    if (!bearer || !options_.authenticate) return bearer;
    return options_.authenticate({hello.join_payload(), address, tokens_ ? std::optional(*bearer) : std::nullopt});
  } catch (...) {
    // The payload is untrusted, and must not be able to crash the server.
    if (log_limiter_.take_line(clock_.now())) logger_.error("the authenticator threw: {}", describe_exception());
    return Error{ErrorCode::PermissionDenied, "the server could not check who you are"};
  }
}

}  // namespace mayfly::detail
