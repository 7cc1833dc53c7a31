#include "url.h"

#include <algorithm>
#include <optional>

#include "base/letter_case.h"
#include "base/parse_number.h"
#include "base/printable.h"

namespace mayfly::detail {

namespace {

bool is_invisible(char letter) { return letter <= ' ' || letter > '~'; }

std::optional<std::uint16_t> default_port(const Url& url) {
  if (!url.is_websocket()) return std::nullopt;
  return url.is_encrypted() ? 443 : 80;
}

std::string bracketed(const std::string& host) { return host.find(':') == std::string::npos ? host : "[" + host + "]"; }

/// Sets the host and the port. Returns what is wrong, or an empty string.
std::string_view read_authority(std::string_view text, Url& url) {
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  if (colon == std::string_view::npos && !default_port(url)) return "it needs a port";

  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    return "it needs one host, in brackets if it is IPv6, and one port";
  }
  const auto is_odd = [](char letter) { return is_invisible(letter) || letter == '/' || letter == '@'; };
  if (host.empty() || std::ranges::any_of(host, is_odd)) return "it needs a host name or address";
  url.host = host;

  const std::optional<std::uint16_t> port =
      colon == std::string_view::npos ? default_port(url) : parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) return "it must end with a port from 0 to 65535";
  url.port = *port;
  return {};
}

}  // namespace

Result<Url> Url::parse(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return Error{ErrorCode::InvalidArgument,
                 "bad URL '" + printable(text) + "': " + std::string(cause) + ", as in tcp://127.0.0.1:7777"};
  };

  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) return refuse("it must start with a scheme");
  Url url{lower_case(text.substr(0, scheme_end)), {}};
  if (url.scheme != "tcp" && !url.is_encrypted() && !url.is_websocket())
    return refuse("the scheme must be tcp, tls, quic, ws or wss");

  std::string_view rest = text.substr(scheme_end + 3);
  if (const std::size_t start = rest.find_first_of("/?#"); url.is_websocket() && start != std::string_view::npos) {
    const std::string_view path = rest.substr(start);
    if (std::ranges::any_of(path, is_invisible) || path.find('#') != std::string_view::npos)
      return refuse("its path must be percent-encoded, with no #");
    if (path != "/") url.path = (path.starts_with('/') ? "" : "/") + std::string(path);
    rest = rest.substr(0, start);
  }
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (const std::string_view fault = read_authority(rest, url); !fault.empty()) return refuse(fault);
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

std::string Url::to_string() const { return scheme + "://" + bracketed(host) + ":" + std::to_string(port) + path; }

std::string Url::authority() const {
  return bracketed(host) + (port == default_port(*this) ? "" : ":" + std::to_string(port));
}

}  // namespace mayfly::detail
