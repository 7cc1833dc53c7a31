#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <string>

#include "api.h"
#include "http/http_listener.h"

namespace mayfly::tool {

/// Serves the page on loopback. API requests are queued for the thread that answers them.
class PageServer {
 public:
  /// `route` is the path after /api/.
  using Answer = std::function<Reply(std::string_view route, const Parameters& parameters)>;

  PageServer();
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  /// `address` is HOST:PORT. Returns the page's URL, with the bound port and the token.
  Result<std::string> listen(const std::string& address);
  /// Answers the queued requests. If there are none, waits up to `timeout` for one.
  void answer_requests(const Answer& answer, Duration timeout);

 private:
  using Task = std::packaged_task<Reply(const Answer&)>;

  void serve(const httplib::Request& request, httplib::Response& response);
  Reply ask(Task task);

  /// The first segment of every path, which keeps other local users out. A cookie would also be sent to other ports.
  std::string token_;
  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::deque<Task> tasks_;
  bool is_closed_ = false;
  /// Declared last, so that its threads stop first.
  detail::HttpListener listener_;
};

}  // namespace mayfly::tool
