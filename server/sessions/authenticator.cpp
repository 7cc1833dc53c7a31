#include "authenticator.h"

namespace mayfly::detail {

Result<> Authenticator::load_keys() {
  if (options_.tokens.keys.empty()) {
    // A setting that would be ignored gives a false sense of safety.
    if (options_.tokens.audience.empty()) return {};
    return Error{ErrorCode::InvalidArgument, "there is an audience, but no key to check tokens with"};
  }
  Result<TokenChecker> tokens = TokenChecker::make(options_.tokens);
  if (!tokens) return tokens.error();
  tokens_ = std::move(*tokens);
  return {};
}

Result<Identity> Authenticator::identify(const wire::Hello& hello, const std::string& address) const {
  Result<Identity> bearer = tokens_ ? tokens_->check(hello.token(), std::chrono::system_clock::now()) : Identity{};
  if (!bearer || !options_.authenticate) return bearer;
  return options_.authenticate({hello.join_payload(), address, tokens_ ? std::optional(*bearer) : std::nullopt});
}

}  // namespace mayfly::detail
