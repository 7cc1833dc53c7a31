#include "transport/url.h"

#include <algorithm>
#include <charconv>

#include "core/printable.h"

namespace mayfly::detail {

Result<Url> Url::parse(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return Error{ErrorCode::InvalidArgument,
                 "bad URL '" + printable(text) + "': " + std::string(cause) + ", as in tcp://127.0.0.1:7777"};
  };

  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) return refuse("it must start with a scheme");
  const std::string_view scheme = text.substr(0, scheme_end);
  if (scheme != "tcp") return refuse("the scheme must be tcp");

  std::string_view rest = text.substr(scheme_end + 3);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const std::size_t colon = rest.rfind(':');
  if (colon == std::string_view::npos || rest.ends_with(']')) return refuse("it needs a port");

  std::string_view host = rest.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    return refuse("it needs one host, in brackets if it is IPv6, and one port");
  }
  const auto is_odd = [](char letter) { return letter <= ' ' || letter > '~' || letter == '/' || letter == '@'; };
  if (host.empty() || std::ranges::any_of(host, is_odd)) return refuse("it needs a host name or address");

  Url url{std::string(scheme), std::string(host)};
  const char* port_end = rest.data() + rest.size();
  const auto [parsed_end, error] = std::from_chars(rest.data() + colon + 1, port_end, url.port);
  if (error != std::errc{} || parsed_end != port_end) return refuse("it must end with a port from 0 to 65535");
  return url;
}

std::string Url::to_string() const {
  return scheme + "://" + (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

}  // namespace mayfly::detail
