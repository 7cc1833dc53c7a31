#include "nats_url.h"

#include <algorithm>
#include <sstream>

#include "base/letter_case.h"

namespace mayfly::detail {

Result<std::vector<NatsUrl>> parse_nats_urls(const std::string& url_list) {
  const Error malformed{ErrorCode::InvalidArgument,
                        "expected the cluster's URL, as in nats://127.0.0.1:4222 or tls://USER@HOST:4222"};
  std::vector<NatsUrl> urls;
  std::istringstream parts(url_list);
  for (std::string part; std::getline(parts >> std::ws, part, ',');) {
    const std::size_t scheme_end = part.find("://");
    if (scheme_end == std::string::npos) return malformed;
    const std::string scheme = lower_case(part.substr(0, scheme_end));
    std::string rest = part.substr(scheme_end + 3);
    const std::size_t at = rest.rfind('@');
    const std::string user = at != std::string::npos ? rest.substr(0, at) : "";
    if (user.find(':') != std::string::npos) {
      return Error{
          ErrorCode::InvalidArgument,
          "the cluster's URL must not hold a password: give --cluster-password-file or --cluster-password-variable"};
    }
    rest.erase(0, at + 1);
    Result<Url> url = Url::parse_address(rest);
    if (!url) url = Url::parse_address(rest + ":4222");
    if (!url || (scheme != "nats" && scheme != "tls")) return malformed;
    url->scheme = scheme;
    urls.push_back({std::move(*url), user});
  }
  if (urls.empty()) return malformed;
  const auto is_like_first = [&](const NatsUrl& each) {
    return each.url.scheme == urls.front().url.scheme && each.user == urls.front().user;
  };
  if (std::ranges::all_of(urls, is_like_first)) return urls;
  return Error{ErrorCode::InvalidArgument, "the cluster's URLs must all have the same scheme and user"};
}

}  // namespace mayfly::detail
