#include "listener.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/printable.h"
#include "net/address.h"

namespace mayfly::detail {
namespace {

bool names_certificate(const ServerOptions& options) {
  return !(options.tls.certificate_file + options.tls.key.file + options.tls.key.variable).empty();
}

Result<> check_exposure(const Url& url, const ServerOptions& options, spdlog::logger& logger) {
  const bool has_tokens = options.tokens.is_required();
  if (is_loopback(url.host) || (has_tokens && url.is_encrypted())) return {};
  const std::string lack = has_tokens           ? url.encrypted_scheme()
                           : url.is_encrypted() ? "tokens"
                                                : url.encrypted_scheme() + " and tokens";
  if (!options.allow_insecure) {
    return Error{ErrorCode::InvalidArgument,
                 url.host + " is not a loopback address, so the server needs " + lack +
                     "; on a network that you trust, set allow_insecure (--allow-insecure)"};
  }
  logger.warn("{} can be reached from other machines without {}", url.to_string(), lack);
  return {};
}

/// A proxy makes a server on loopback reachable from other machines.
Result<> check_proxied_exposure(const ServerOptions& options, spdlog::logger& logger) {
  if (options.websocket.trusted_proxies.empty() || options.tokens.is_required()) return {};
  if (!options.allow_insecure) {
    return Error{ErrorCode::InvalidArgument,
                 "a proxy lets other machines in, so the server needs tokens; on a network that you trust, set "
                 "allow_insecure (--allow-insecure)"};
  }
  logger.warn("the server can be reached through a proxy without tokens");
  return {};
}

/// Settings that would be ignored give a false sense of safety.
Result<> check_settings_apply(std::span<const Url> urls, const ServerOptions& options) {
  const auto refuse = [](std::string why) { return Error{ErrorCode::InvalidArgument, std::move(why)}; };
  const std::string first = urls.front().to_string();
  if (names_certificate(options) && std::ranges::none_of(urls, &Url::is_encrypted))
    return refuse("there is a certificate or its key, but " + first + " is not tls://, wss:// or quic://");
  const bool names_websocket_peers = !options.websocket.origins.empty() || !options.websocket.trusted_proxies.empty();
  if (names_websocket_peers && std::ranges::none_of(urls, &Url::is_websocket))
    return refuse("there are origins or trusted proxies, but " + first + " is not ws:// or wss://");
  for (const Url& url : urls) {
    if (!url.path.empty()) return refuse("a server answers on every path, so leave it out of " + url.to_string());
  }
  return {};
}

/// Returns why the certificate is not valid at this time, or an empty string.
std::string fault_in_dates(const Tls::Validity& validity, const std::string& file) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (now >= validity.from && now < validity.until) return {};
  const bool has_expired = now >= validity.until;
  const std::time_t time = (has_expired ? validity.until : validity.from).time_since_epoch().count();
  return fmt::format("the certificate in {} {} {:%Y-%m-%d %H:%M:%S} UTC", printable(file),
                     has_expired ? "expired on" : "is not valid before", fmt::gmtime(time));
}

}  // namespace

Result<std::string> Listener::open(std::string_view url_list) {
  Result<std::vector<Url>> urls = Url::parse_list(url_list);
  if (!urls) return urls.error();
  separate_wildcards(*urls);
  if (const Result<> applied = check_settings_apply(*urls, options_); !applied) return applied.error();
  Result<WebSocketAcceptor> websocket = WebSocketAcceptor::make(
      options_.websocket, /*refuses_proxies=*/!options_.tokens.is_required() && !options_.allow_insecure);
  if (!websocket) return websocket.error();
  websocket_ = std::move(*websocket);
  if (const Result<> safe = check_proxied_exposure(options_, logger_); !safe) return safe.error();
  for (const Url& url : *urls) {
    if (const Result<> safe = check_exposure(url, options_, logger_); !safe) return safe.error();
  }
  if (const Result<> loaded = load_certificate(*urls); !loaded) return loaded.error();

  std::vector<Network::Listener> sockets;
  std::string opened;
  for (const Url& url : *urls) {
    Result<Network::Listener> socket =
        network_.listen(url, std::bind_front(&Listener::accept, this, url), tls_ ? &*tls_ : nullptr);
    if (!socket) return socket.error();
    opened += (opened.empty() ? "" : ",") + socket->url.to_string();
    sockets.push_back(std::move(*socket));
  }
  sockets_ = std::move(sockets);
  return opened;
}

Result<> Listener::load_certificate(std::span<const Url> urls) {
  // The Network decides whether quic:// needs a certificate, since a test's virtual network does not.
  if (!names_certificate(options_) && std::ranges::none_of(urls, &Url::is_tls_stream)) return {};
  Result<Tls> tls = Tls::for_server(options_.tls);
  if (!tls) return tls.error();
  const Tls::Validity validity = tls->validity();
  // Allow an expired self-signed certificate: shipped clients may pin it, and a new one would lock them out.
  if (const std::string fault = fault_in_dates(validity, options_.tls.certificate_file);
      !fault.empty() && !validity.is_self_signed) {
    return Error{ErrorCode::InvalidArgument, fault + ", so clients would refuse it"};
  }
  tls_ = std::move(*tls);
  validity_ = validity;
  check_dates();
  return {};
}

Result<> Listener::reload_certificate() {
  Result<Tls> tls = Tls::for_server(options_.tls);
  if (!tls) return tls.error();
  const Tls::Validity validity = tls->validity();
  if (const std::string fault = fault_in_dates(validity, options_.tls.certificate_file); !fault.empty())
    return Error{ErrorCode::InvalidArgument, fault};
  // Every socket checks the certificate in the same way, so only the first can fail.
  for (const Network::Listener& socket : sockets_) {
    if (Result<> replaced = socket.replace_tls ? socket.replace_tls(*tls) : Result<>(); !replaced) return replaced;
  }
  tls_ = std::move(*tls);
  validity_ = validity;
  return {};
}

Result<> reload_keys(Listener& listener, Authenticator& authenticator, spdlog::logger& logger) {
  Result<> outcome;
  const auto report = [&](const char* what, const Result<>& reloaded) {
    if (reloaded) return logger.info("reloaded {}", what);
    logger.error("did not reload {}, so nothing changes: {}", what, reloaded.error().message);
    if (outcome) outcome = reloaded;
  };
  if (listener.has_certificate()) report("the certificate", listener.reload_certificate());
  if (authenticator.has_keys()) report("the token keys", authenticator.load_keys());
  if (!listener.has_certificate() && !authenticator.has_keys())
    logger.info("there is no certificate or token key to reload");
  return outcome;
}

void Listener::accept(const Url& url, const std::shared_ptr<Link>& socket) {
  check_dates();
  IncomingLink incoming{.link = socket, .is_over_quic = url.is_quic()};
  if (url.is_tls_stream()) incoming.link = tls_->accept(socket, network_.work_queue());
  if (url.is_websocket()) {
    incoming.link = websocket_->accept(incoming.link, url.scheme);
    incoming.is_from_proxy = websocket_->is_from_proxy(*socket);
  }
  on_link_(incoming);
}

void Listener::check_dates() {
  const std::string fault = validity_ ? fault_in_dates(*validity_, options_.tls.certificate_file) : "";
  if (fault.empty()) return;
  logger_.error("{}, so only clients that pin its fingerprint can connect", fault);
  validity_.reset();
}

}  // namespace mayfly::detail
