#pragma once

#include <memory>
#include <mutex>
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

/// A read-only HTTP server on threads of its own.
class HttpListener {
 public:
  HttpListener();
  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener();

  /// Add them before listening.
  [[nodiscard]] httplib::Server& routes() { return *http_; }
  /// Each request must bear it or, while it is empty, name loopback as its host. It may be changed at any time.
  void set_token(std::string token);
  /// Returns its URL, with the real port. `what` completes "cannot serve".
  Result<std::string> listen(Url url, std::string_view what);

 private:
  /// False means that it has been answered with a refusal.
  bool admit(const httplib::Request& request, httplib::Response& response);

  std::mutex mutex_;
  std::string token_;
  std::unique_ptr<httplib::Server> http_;
  std::thread thread_;
};

/// Answers with a line of text.
void say(httplib::Response& response, int status, const std::string& text);

}  // namespace mayfly::detail
