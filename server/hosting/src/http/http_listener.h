#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "transport/url.h"

namespace httplib {
class Server;
struct Response;
}  // namespace httplib

namespace mayfly::detail {

/// A read-only HTTP server on threads of its own.
class HttpListener {
 public:
  HttpListener();
  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener();

  /// Add them before listening.
  [[nodiscard]] httplib::Server& routes() { return *http_; }
  /// Returns its URL, with the real port. Each request must bear `token` or, if that is empty, name loopback as its
  /// host. `what` completes "cannot serve".
  Result<std::string> listen(Url url, std::string_view what, const std::string& token);

 private:
  void guard_with(const std::string& token);

  std::unique_ptr<httplib::Server> http_;
  std::thread thread_;
};

/// Answers with a line of text.
void say(httplib::Response& response, int status, const std::string& text);

}  // namespace mayfly::detail
