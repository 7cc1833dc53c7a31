#include "admin_server.h"

#include <httplib.h>

#include <array>

#include "base/printable.h"
#include "net/address.h"
#include "net/keys.h"
#include "net/url.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t shortest_token = 16;

Result<std::string> read_token(const AdminOptions& options, const Url& url) {
  if (options.token.file.empty() && options.token.variable.empty()) {
    if (is_loopback(url.host)) return std::string();
    return Error{ErrorCode::InvalidArgument,
                 printable(url.host) +
                     " is not a loopback address, so --admin needs --admin-token-file or --admin-token-variable"};
  }
  Result<std::string> token = read_key(options.token);
  if (token && (token->size() < shortest_token || token->find_first_of("\r\n") != std::string::npos)) {
    return Error{ErrorCode::InvalidArgument,
                 "the admin token in " + describe(options.token) + " must be one line of at least 16 characters"};
  }
  return token;
}

}  // namespace

AdminServer::AdminServer(const ServerHealth& health, std::function<std::string()> metrics) {
  httplib::Server& http = listener_.routes();
  // Kubernetes's probes cannot send a token from a Secret.
  for (const char* path : {"/healthz", "/readyz"}) listener_.exempt_from_token(path);
  http.Get("/healthz", [&health](const httplib::Request& /*request*/, httplib::Response& response) {
    health.is_stalled() ? say(response, 503, "stalled") : say(response, 200, "ok");
  });
  http.Get("/readyz", [&health](const httplib::Request& /*request*/, httplib::Response& response) {
    constexpr std::array words{"starting", "ready", "draining", "stopping"};
    const ServerHealth::Phase phase = health.phase();
    health.is_stalled()
        ? say(response, 503, "stalled")
        : say(response, phase == ServerHealth::Phase::Serving ? 200 : 503, words.at(static_cast<std::size_t>(phase)));
  });
  http.Get("/metrics",
           [metrics = std::move(metrics)](const httplib::Request& /*request*/, httplib::Response& response) {
             response.set_content(metrics(), "text/plain; version=0.0.4; charset=utf-8");
           });
}

Result<std::string> AdminServer::listen(const AdminOptions& options) {
  Result<Url> url = Url::parse_address(options.address);
  if (!url) return Error{ErrorCode::InvalidArgument, "the admin address must be HOST:PORT, as in 127.0.0.1:9090"};
  options_ = options;
  url_ = *url;
  if (const Result<> read = reload_token(); !read) return read.error();
  return listener_.listen(*url, "--admin");
}

Result<> AdminServer::reload_token() {
  const Result<std::string> token = read_token(options_, url_);
  if (!token) return token.error();
  listener_.set_token(*token);
  return {};
}

}  // namespace mayfly::detail
