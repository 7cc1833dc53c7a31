#include "dev_mode.h"

#include "transport/address.h"
#include "transport/url.h"

namespace mayfly::detail {

Result<> trust_everyone(ServerOptions& options) {
  const auto urls = Url::parse_list(options.url);
  if (!urls) return urls.error();
  for (const Url& url : *urls) {
    if (is_loopback(url.host)) continue;
    return Error{ErrorCode::InvalidArgument,
                 "--dev lets any client become a worker, so it listens only on loopback, and " + url.host +
                     " is not a loopback address"};
  }
  if (!options.authenticate) options.authenticate = grant_what_is_asked;
  return {};
}

}  // namespace mayfly::detail
