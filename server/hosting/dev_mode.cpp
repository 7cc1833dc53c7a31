#include "dev_mode.h"

#include "net/address.h"
#include "net/url.h"

namespace mayfly::detail {

Result<> check_dev_urls(std::string_view url_list) {
  const auto urls = Url::parse_list(url_list);
  if (!urls) return urls.error();
  for (const Url& url : *urls) {
    if (is_loopback(url.host)) continue;
    return Error{ErrorCode::InvalidArgument,
                 "--dev lets any client become a worker, so it listens only on loopback, and " + url.host +
                     " is not a loopback address"};
  }
  return {};
}

Result<> trust_everyone(ServerOptions& options) {
  if (Result<> checked = check_dev_urls(options.url); !checked) return checked;
  if (!options.authenticate) options.authenticate = grant_what_is_asked;
  return {};
}

}  // namespace mayfly::detail
