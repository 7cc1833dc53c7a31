#include "door/gatekeeper.h"

#include <spdlog/logger.h>

#include <algorithm>

#include "transport/address.h"

namespace mayfly::detail {
namespace {

Result<> check_exposure(const Url& url, const ServerOptions& options, spdlog::logger& logger) {
  const bool has_tokens = !options.tokens.keys.empty();
  if (is_loopback(url.host) || (has_tokens && url.is_encrypted())) return {};
  const std::string lack = has_tokens ? "tls://" : url.is_encrypted() ? "tokens" : "tls:// and tokens";
  if (!options.allow_insecure) {
    return Error{ErrorCode::InvalidArgument,
                 url.host + " is not a loopback address, so the server needs " + lack +
                     "; on a network that you trust, set allow_insecure (--allow-insecure)"};
  }
  logger.warn("{} can be reached from other machines without {}", url.to_string(), lack);
  return {};
}

}  // namespace

Result<Gatekeeper> Gatekeeper::make(std::span<const Url> urls, const ServerOptions& options, spdlog::logger& logger) {
  const bool has_certificate =
      !(options.tls.certificate_file + options.tls.key.file + options.tls.key.variable).empty();
  // Settings that would be ignored give a false sense of safety.
  if (has_certificate && std::ranges::none_of(urls, &Url::is_encrypted)) {
    return Error{ErrorCode::InvalidArgument,
                 "there is a certificate or its key, but " + urls.front().to_string() + " is not tls:// or quic://"};
  }
  if (options.tokens.keys.empty() && !options.tokens.audience.empty()) {
    return Error{ErrorCode::InvalidArgument, "there is an audience, but no key to check tokens with"};
  }
  for (const Url& url : urls) {
    if (const Result<> safe = check_exposure(url, options, logger); !safe) return safe.error();
  }
  Gatekeeper gatekeeper(options);
  // Whether quic:// needs one is up to the network, since that of a test does not.
  if (has_certificate || std::ranges::find(urls, "tls", &Url::scheme) != urls.end()) {
    Result<Tls> tls = Tls::for_server(options.tls);
    if (!tls) return tls.error();
    gatekeeper.tls_ = std::move(*tls);
  }
  if (!options.tokens.keys.empty()) {
    Result<TokenChecker> tokens = TokenChecker::make(options.tokens);
    if (!tokens) return tokens.error();
    gatekeeper.tokens_ = std::move(*tokens);
  }
  return gatekeeper;
}

std::shared_ptr<Link> Gatekeeper::secure(const Url& url, std::shared_ptr<Link> link) const {
  return url.scheme == "tls" ? tls_->accept(std::move(link)) : std::move(link);
}

Result<Identity> Gatekeeper::identify(const wire::Hello& hello, const std::string& address) const {
  Result<Identity> bearer = tokens_ ? tokens_->check(hello.token(), std::chrono::system_clock::now()) : Identity{};
  if (!bearer || !options_->authenticate) return bearer;
  return options_->authenticate({hello.join_payload(), address, tokens_ ? std::optional(*bearer) : std::nullopt});
}

}  // namespace mayfly::detail
