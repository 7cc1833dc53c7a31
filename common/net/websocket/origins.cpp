#include "origins.h"

#include <algorithm>

#include "address.h"
#include "base/letter_case.h"
#include "base/printable.h"

namespace mayfly::detail::websocket {

Result<AllowedOrigins> AllowedOrigins::parse(std::span<const std::string> patterns) {
  AllowedOrigins allowed;
  for (const std::string& pattern : patterns) {
    if (pattern == "*") {
      allowed.contains_all_ = true;
      continue;
    }
    const std::optional<Origin> origin = parse_origin(pattern);
    if (!origin || origin->host.find('*', origin->host.starts_with("*.") ? 1 : 0) != std::string::npos) {
      return Error{ErrorCode::InvalidArgument,
                   "bad origin '" + printable(pattern) +
                       "': expected a scheme and an ASCII host with no path, as in https://play.example.com, "
                       "https://*.example.com or http://192.168.1.5:8080"};
    }
    allowed.listed_.push_back(*origin);
  }
  return allowed;
}

bool AllowedOrigins::contains(std::string_view origin) const {
  if (contains_all_) return true;
  const std::optional<Origin> page = parse_origin(origin);
  if (!page) return false;
  if ((page->scheme == "http" || page->scheme == "https") && is_loopback(page->host)) return true;
  return std::ranges::any_of(listed_, [&](const Origin& listed) {
    const bool has_host =
        listed.host.starts_with('*') ? page->host.ends_with(listed.host.substr(1)) : page->host == listed.host;
    return has_host && listed.scheme == page->scheme && listed.port == page->port;
  });
}

std::optional<AllowedOrigins::Origin> AllowedOrigins::parse_origin(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == 0 || scheme_end == std::string_view::npos || text.find(',') != std::string_view::npos)
    return std::nullopt;
  const std::string scheme = lower_case(text.substr(0, scheme_end));
  // WebSocket's URLs have the same form and default ports as a page's.
  const Result<Url> url = Url::parse((scheme == "https" ? "wss" : "ws") + lower_case(text.substr(scheme_end)));
  if (!url || !url->path.empty()) return std::nullopt;
  return Origin{scheme, url->host, url->port};
}

}  // namespace mayfly::detail::websocket
