#include "authenticator.h"

#include <spdlog/fmt/chrono.h>
#include <spdlog/logger.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/printable.h"
#include "net/address.h"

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

/// Why clients that check its dates refuse it now; empty if they do not.
std::string fault_in_dates(const Tls::Validity& validity, const std::string& file) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (now >= validity.from && now < validity.until) return {};
  const bool has_expired = now >= validity.until;
  const std::time_t time = (has_expired ? validity.until : validity.from).time_since_epoch().count();
  return fmt::format("the certificate in {} {} {:%Y-%m-%d %H:%M:%S} UTC", printable(file),
                     has_expired ? "expired on" : "is not valid before", fmt::gmtime(time));
}

}  // namespace

Result<Authenticator> Authenticator::make(std::span<const Url> urls, const ServerOptions& options,
                                          spdlog::logger& logger) {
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
  Authenticator authenticator(options, logger);
  // Whether quic:// needs one is up to the network, since that of a test does not.
  if (has_certificate || std::ranges::find(urls, "tls", &Url::scheme) != urls.end()) {
    Result<Tls> tls = Tls::for_server(options.tls);
    if (!tls) return tls.error();
    const Tls::Validity validity = tls->validity();
    // One that is self-signed may be pinned by clients that have shipped, which a new one would lock out.
    if (const std::string fault = fault_in_dates(validity, options.tls.certificate_file);
        !fault.empty() && !validity.is_self_signed) {
      return Error{ErrorCode::InvalidArgument, fault + ", so clients would refuse it"};
    }
    authenticator.tls_ = std::move(*tls);
    authenticator.validity_ = validity;
    authenticator.watch_dates();
  }
  if (!options.tokens.keys.empty()) {
    Result<TokenChecker> tokens = TokenChecker::make(options.tokens);
    if (!tokens) return tokens.error();
    authenticator.tokens_ = std::move(*tokens);
  }
  return authenticator;
}

void Authenticator::note_listener(const Network::Listener& listener) {
  if (listener.replace_tls) tls_users_.push_back(listener.replace_tls);
}

Result<> Authenticator::reload() {
  Result<> outcome;
  const auto report = [&](const char* what, const Result<>& reloaded) {
    if (reloaded) {
      logger_->info("reloaded {}", what);
      return;
    }
    logger_->error("did not reload {}, so nothing changes: {}", what, reloaded.error().message);
    if (outcome) outcome = reloaded;
  };
  if (tls_) report("the certificate", reload_certificate());
  if (tokens_) report("the token keys", reload_token_keys());
  if (!tls_ && !tokens_) logger_->info("there is no certificate or token key to reload");
  return outcome;
}

Result<> Authenticator::reload_certificate() {
  Result<Tls> tls = Tls::for_server(options_->tls);
  if (!tls) return tls.error();
  const Tls::Validity validity = tls->validity();
  if (const std::string fault = fault_in_dates(validity, options_->tls.certificate_file); !fault.empty())
    return Error{ErrorCode::InvalidArgument, fault};
  // They all judge it alike, so only the first can fail.
  for (const auto& replace_tls : tls_users_) {
    if (Result<> replaced = replace_tls(*tls); !replaced) return replaced;
  }
  tls_ = std::move(*tls);
  validity_ = validity;
  return {};
}

Result<> Authenticator::reload_token_keys() {
  Result<TokenChecker> tokens = TokenChecker::make(options_->tokens);
  if (!tokens) return tokens.error();
  tokens_ = std::move(*tokens);
  return {};
}

void Authenticator::watch_dates() {
  const std::string fault = validity_ ? fault_in_dates(*validity_, options_->tls.certificate_file) : "";
  if (fault.empty()) return;
  logger_->error("{}, so only clients that pin its fingerprint can connect", fault);
  validity_.reset();
}

std::shared_ptr<Link> Authenticator::secure(const Url& url, std::shared_ptr<Link> link) {
  watch_dates();
  return url.scheme == "tls" ? tls_->accept(std::move(link)) : std::move(link);
}

Result<Identity> Authenticator::identify(const wire::Hello& hello, const std::string& address) const {
  Result<Identity> bearer = tokens_ ? tokens_->check(hello.token(), std::chrono::system_clock::now()) : Identity{};
  if (!bearer || !options_->authenticate) return bearer;
  return options_->authenticate({hello.join_payload(), address, tokens_ ? std::optional(*bearer) : std::nullopt});
}

}  // namespace mayfly::detail
