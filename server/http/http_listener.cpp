#include "http_listener.h"

#include <httplib.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/files.h"
#include "base/letter_case.h"
#include "base/printable.h"
#include "net/address.h"
#include "net/keys.h"
#include "net/socket_options.h"

namespace mayfly::detail {
namespace {

/// Guards against DNS rebinding: a web page can reach loopback under its own host name, which shows in the Host header.
bool names_loopback(const std::string& host) {
  Result<Url> url = Url::parse_address(host);
  if (!url) url = Url::parse_address(host + ":80");
  return host.empty() || (url && is_loopback(url->host));
}

bool has_bearer_token(const httplib::Request& request, const std::string& token) {
  const std::string value = request.get_header_value("Authorization");
  const std::string_view scheme = "bearer ";
  return lower_case(value.substr(0, scheme.size())) == scheme &&
         constant_time_equal(value.substr(scheme.size()), token);
}

}  // namespace

void say(httplib::Response& response, int status, const std::string& text) {
  response.status = status;
  response.set_content(text + '\n', "text/plain; charset=utf-8");
}

HttpListener::HttpListener() : http_(std::make_unique<httplib::Server>()) {
  // By default the library sets SO_REUSEPORT, which would let a second server silently share the port.
  http_->set_socket_options([](socket_t socket) {
    allow_rebinding(socket);
    close_on_exec(socket);
  });
  // Each open connection holds a thread.
  http_->set_keep_alive_max_count(1);
  http_->set_keep_alive_timeout(1);
  http_->set_read_timeout(1);
  http_->set_payload_max_length(0);
  http_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    // cpp-httplib 0.11 does not bounds-check ranges. HTTP allows a server to ignore them and send the whole content.
    const_cast<httplib::Request&>(request).ranges.clear();
    using Outcome = httplib::Server::HandlerResponse;
    return admit(request, response) ? Outcome::Unhandled : Outcome::Handled;
  });
}

HttpListener::~HttpListener() {
  http_->stop();
  if (thread_.joinable()) thread_.join();
}

void HttpListener::set_token(std::string token) {
  const std::scoped_lock lock(mutex_);
  token_ = std::move(token);
}

Result<std::string> HttpListener::listen(Url url, std::string_view what) {
  const std::string address = url.to_string();
  errno = 0;
  int port = url.port;
  if (port == 0) {
    port = http_->bind_to_any_port(url.host);
  } else if (!http_->bind_to_port(url.host, port)) {
    port = -1;
  }
  if (port < 0) {
    return Error{ErrorCode::AddressUnavailable,
                 "cannot serve " + std::string(what) + " on " + printable(address.substr(address.find("//") + 2)) +
                     ": " + (errno != 0 ? std::generic_category().message(errno) : "there is no such address")};
  }
  const auto has_ended = std::make_shared<std::atomic<bool>>(false);
  thread_ = std::thread([this, has_ended] {
    http_->listen_after_bind();
    *has_ended = true;
  });
  // Wait for the thread to start, since stop() does nothing before then.
  while (!http_->is_running() && !*has_ended) std::this_thread::yield();
  url.scheme = "http";
  url.port = static_cast<std::uint16_t>(port);
  return url.to_string();
}

bool HttpListener::admit(const httplib::Request& request, httplib::Response& response) {
  const std::scoped_lock lock(mutex_);
  if (token_.empty() && !names_loopback(request.get_header_value("Host"))) {
    say(response, 403, "only loopback's own names are served");
  } else if (!token_.empty() && !exempt_paths_.contains(request.path) && !has_bearer_token(request, token_)) {
    response.set_header("WWW-Authenticate", "Bearer");
    say(response, 401, "send the admin token, as Authorization: Bearer TOKEN");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.set_header("Allow", "GET, HEAD");
    say(response, 405, "only GET is served");
  } else {
    return true;
  }
  return false;
}

}  // namespace mayfly::detail
