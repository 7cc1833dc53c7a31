#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>

#include "net/url.h"

namespace httplib {
class Server;
struct Request;
struct Response;
}  // namespace httplib

namespace mayfly::detail {

/// A read-only HTTP server that runs on its own threads.
class HttpListener {
 public:
  HttpListener();
  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener();

  /// Add routes before calling listen().
  [[nodiscard]] httplib::Server& routes() { return *http_; }
  /// Sets the bearer token that each request must send. While it is empty, the Host header must name loopback instead.
  /// Thread-safe.
  void set_token(std::string token);
  /// A request for this path needs no token. Call it before listen().
  void exempt_from_token(std::string path) { exempt_paths_.insert(std::move(path)); }
  /// Returns the listener's URL, with the actual port. `what` completes the error message "cannot serve ...".
  Result<std::string> listen(Url url, std::string_view what);

 private:
  /// Returns false if the request is refused, after filling in `response`.
  bool admit(const httplib::Request& request, httplib::Response& response);

  std::mutex mutex_;
  std::string token_;
  std::set<std::string> exempt_paths_;
  std::unique_ptr<httplib::Server> http_;
  std::thread thread_;
};

/// Answers with a line of text.
void say(httplib::Response& response, int status, const std::string& text);

}  // namespace mayfly::detail
