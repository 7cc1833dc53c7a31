#include "destination.h"

#include <algorithm>

#include "net/address.h"
#include "net/keys.h"
#include "net/websocket.h"
#include "protocol/protocol.h"
#include "protocol/room_messages.h"

namespace mayfly::detail {
namespace {

Error exposure(const Url& url, const std::string& harm) {
  return {ErrorCode::InvalidArgument, url.to_string() + " is not encrypted, so " + harm + ": use " +
                                          url.encrypted_scheme() + ", or set allow_insecure (--allow-insecure)"};
}

}  // namespace

Result<Destination> Destination::make(std::string_view url_text, const ClientOptions& options) {
  const Result<std::vector<Url>> urls = Url::parse_list(url_text);
  if (!urls) return urls.error();
  Destination destination;
  destination.urls_ = *urls;
  destination.trust_ = options.trust;
  destination.allows_insecure_ = options.allow_insecure;
  const auto exposed =
      std::ranges::find_if(*urls, [](const Url& url) { return !url.is_encrypted() && !is_loopback(url.host); });
  if (exposed != urls->end() && !options.allow_insecure) destination.exposed_ = *exposed;
  if (std::string fault = options.room ? find_fault(*options.room) : ""; !fault.empty())
    return Error{ErrorCode::InvalidArgument, std::move(fault)};
  if (const Result<> fit = destination.check_token(options.token); !fit) return fit.error();
  const auto& [authority_file, fingerprint, server_name] = options.trust;
  if (destination.exposed_ && !(authority_file + fingerprint + server_name).empty()) {
    return exposure(*exposed, "no certificate would be checked");
  }
  if (std::ranges::any_of(*urls, &Url::is_encrypted)) {
    Result<Tls> tls = Tls::for_client(options.trust);
    if (!tls) return tls.error();
    destination.tls_ = std::move(*tls);
  }
  return destination;
}

Result<> Destination::check_token(std::string_view token) const {
  if (token.size() > max_token_bytes) return Error{ErrorCode::LimitExceeded, "a token may have at most 16 KiB"};
  if (exposed_ && !token.empty()) return exposure(*exposed_, "others could read the token");
  return {};
}

Result<Destination> Destination::redirected(std::string_view url_list) const {
  const Result<std::vector<Url>> urls = Url::parse_list(url_list);
  if (!urls) return urls.error();
  const auto is_local = [](const Url& url) { return is_loopback(url.host); };
  for (const Url& url : *urls) {
    // Otherwise a host could make its clients speak to the programs on their own machines.
    if (is_local(url) && std::ranges::none_of(urls_, is_local))
      return Error{ErrorCode::ConnectFailed, "the room's host is said to be at " + url.to_string() + ", on loopback"};
    if (!url.is_encrypted() && !is_local(url) && !exposed_ && !allows_insecure_)
      return exposure(url, "this client does not follow its room there");
  }
  Destination destination = *this;
  destination.urls_ = *urls;
  if (!tls_ && std::ranges::any_of(*urls, &Url::is_encrypted)) {
    Result<Tls> tls = Tls::for_client(trust_);
    if (!tls) return tls.error();
    destination.tls_ = std::move(*tls);
  }
  return destination;
}

Transport Destination::transport(Network& network) const {
  const auto self = std::make_shared<const Destination>(*this);
  const auto redirect = [self, &network](std::string_view url_list) -> Result<Transport> {
    const Result<Destination> other = self->redirected(url_list);
    if (!other) return other.error();
    return other->transport(network);
  };
  return {[self, &network](std::size_t index) { return self->connect(network, index); }, urls_.size(), derive_key,
          redirect};
}

std::shared_ptr<Link> Destination::connect(Network& network, std::size_t index) const {
  const Url& url = urls_.at(index);
  std::shared_ptr<Link> link = network.connect(url, tls_ ? &*tls_ : nullptr);
  if (url.is_tls_stream()) link = tls_->connect(std::move(link), tls_->name_for(url));
  return url.is_websocket() ? connect_websocket(std::move(link), url) : link;
}

}  // namespace mayfly::detail
