#include "url.h"

#include <algorithm>
#include <charconv>

#include "base/letter_case.h"
#include "base/printable.h"

namespace mayfly::detail {

Result<Url> Url::parse(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return Error{ErrorCode::InvalidArgument,
                 "bad URL '" + printable(text) + "': " + std::string(cause) + ", as in tcp://127.0.0.1:7777"};
  };

  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) return refuse("it must start with a scheme");
  const std::string scheme = lower_case(text.substr(0, scheme_end));
  if (scheme != "tcp" && scheme != "tls" && scheme != "quic") return refuse("the scheme must be tcp, tls or quic");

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

  Url url{scheme, std::string(host)};
  const char* port_end = rest.data() + rest.size();
  const auto [parsed_end, error] = std::from_chars(rest.data() + colon + 1, port_end, url.port);
  if (error != std::errc{} || parsed_end != port_end) return refuse("it must end with a port from 0 to 65535");
  return url;
}

Result<Url> Url::parse_address(const std::string& text) {
  Result<Url> url = parse("tcp://" + text);
  return url ? url : Error{ErrorCode::InvalidArgument, "expected HOST:PORT, as in 127.0.0.1:9090"};
}

Result<std::vector<Url>> Url::parse_list(std::string_view text) {
  std::vector<Url> urls;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(',', start);
    std::string_view part = text.substr(start, end - start);
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    part.remove_suffix(part.size() - (part.find_last_not_of(' ') + 1));
    if (part.empty() && text.find(',') != std::string_view::npos)
      return Error{ErrorCode::InvalidArgument, "bad list of URLs '" + printable(text) + "': it has a comma too many"};
    Result<Url> url = parse(part);
    if (!url) return url.error();
    urls.push_back(std::move(*url));
  }
  return urls;
}

std::string Url::to_string() const {
  return scheme + "://" + (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

}  // namespace mayfly::detail
