#include "destination.h"

#include <algorithm>

#include "net/address.h"
#include "net/keys.h"
#include "protocol/protocol.h"

namespace mayfly::detail {
namespace {

Error exposure(const Url& url, const std::string& harm) {
  return {ErrorCode::InvalidArgument,
          url.to_string() + " is not encrypted, so " + harm + ": use tls://, or set allow_insecure (--allow-insecure)"};
}

}  // namespace

Result<Destination> Destination::make(std::string_view url_text, const ClientOptions& options) {
  const Result<std::vector<Url>> urls = Url::parse_list(url_text);
  if (!urls) return urls.error();
  Destination destination;
  destination.urls_ = *urls;
  const auto exposed =
      std::ranges::find_if(*urls, [](const Url& url) { return !url.is_encrypted() && !is_loopback(url.host); });
  if (exposed != urls->end() && !options.allow_insecure) destination.exposed_ = *exposed;
  if (const Result<> fit = destination.check_token(options.token); !fit) return fit.error();
  if (destination.exposed_ && (!options.trust.fingerprint.empty() || !options.trust.authority_file.empty())) {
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

Transport Destination::transport(Network& network) const {
  return {[this, &network](std::size_t index) { return connect(network, index); }, urls_.size(), derive_key};
}

std::shared_ptr<Link> Destination::connect(Network& network, std::size_t index) const {
  const Url& url = urls_.at(index);
  std::shared_ptr<Link> link = network.connect(url, tls_ ? &*tls_ : nullptr);
  return url.scheme == "tls" ? tls_->connect(std::move(link), url.host) : link;
}

}  // namespace mayfly::detail
