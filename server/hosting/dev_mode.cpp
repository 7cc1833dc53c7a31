#include "dev_mode.h"

#include <algorithm>

#include "net/address.h"
#include "net/url.h"

namespace mayfly::detail {

Result<> check_dev_options(const ServerOptions& options) {
  const auto refuse = [](const std::string& consequence) {
    return Error{ErrorCode::InvalidArgument, "--dev lets any client become a worker, so " + consequence};
  };
  const auto urls = Url::parse_list(options.url);
  if (!urls) return urls.error();
  for (const Url& url : *urls) {
    if (!is_loopback(url.host))
      return refuse("it listens only on loopback, and " + url.host + " is not a loopback address");
  }
  if (!options.websocket.trusted_proxies.empty()) return refuse("it takes no --trusted-proxy");
  if (std::ranges::count(options.websocket.origins, "*") != 0) return refuse("--allow-origin must name pages, not *");
  return {};
}

Result<> trust_everyone(ServerOptions& options) {
  if (Result<> checked = check_dev_options(options); !checked) return checked;
  if (!options.authenticate) options.authenticate = grant_what_is_asked;
  return {};
}

}  // namespace mayfly::detail
