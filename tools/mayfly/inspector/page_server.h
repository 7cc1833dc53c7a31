#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <string>

#include "http/http_listener.h"
#include "inspection.h"

namespace mayfly::tool {

/// Serves the page on loopback. Its questions wait for the one thread that owns the inspection.
class PageServer {
 public:
  PageServer();
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  /// `address` is HOST:PORT. It returns the page's URL, with the real port and the token.
  Result<std::string> listen(const std::string& address);
  /// Answers those that are waiting, or that come within `patience`.
  void answer_questions(Inspection& inspection, Duration patience);

 private:
  using Question = std::packaged_task<Reply(Inspection&)>;

  void serve(const httplib::Request& request, httplib::Response& response);
  Reply ask(Question question);

  /// The first part of every path, which keeps the machine's other users out. A cookie would go to every other port.
  std::string token_;
  std::mutex mutex_;
  std::condition_variable has_questions_;
  std::deque<Question> questions_;
  bool is_closed_ = false;
  /// Last, so that its threads end first.
  detail::HttpListener listener_;
};

}  // namespace mayfly::tool
