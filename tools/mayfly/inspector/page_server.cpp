#include "page_server.h"

#include <httplib.h>
#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/fmt/fmt.h>

#include <memory>
#include <utility>

#include "base/printable.h"
#include "net/address.h"
#include "net/keys.h"
#include "page_files.h"

namespace mayfly::tool {
namespace {

constexpr std::size_t token_bytes = 16;

const httplib::Headers safety_headers{
    // Requiring Trusted Types with no policy makes the browser refuse to parse any string as markup.
    {"Content-Security-Policy",
     "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"}};

Reply serve_file(const std::string& name) {
  const std::optional<std::string_view> content = find_page_file(name);
  if (!content) return {404, "text/plain", "there is no such page"};
  const char* type = name.ends_with(".js")    ? "text/javascript"
                     : name.ends_with(".css") ? "text/css"
                     : name.ends_with(".svg") ? "image/svg+xml"
                                              : "text/html";
  return {200, type, std::string(*content)};
}

// Uses a content provider, since httplib would compress a plain body, which wastes time on loopback.
void send_reply(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  const auto body = std::make_shared<std::string>(std::move(reply.body));
  response.set_content_provider(body->size(), reply.content_type,
                                [body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  const std::string_view part = std::string_view(*body).substr(offset, length);
                                  return sink.write(part.data(), part.size());
                                });
}

void ask_for_token(httplib::Response& response) {
  detail::say(response, 403, "open the whole address that mayfly inspect printed, which is new at each start");
}

bool is_from_another_site(const httplib::Request& request) {
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  return site == "cross-site" || site == "same-site";
}

}  // namespace

PageServer::PageServer() : token_(fmt::format("{:sn}", spdlog::to_hex(detail::random_key().substr(0, token_bytes)))) {
  httplib::Server& http = listener_.routes();
  http.set_default_headers(safety_headers);
  http.set_tcp_nodelay(true);
  http.Get("/([0-9a-f]{1,64})/(api/)?([a-z_.]{0,40})",
           [this](const httplib::Request& request, httplib::Response& response) { serve(request, response); });
  http.Get("/([0-9a-f]{1,64})", [](const httplib::Request& request, httplib::Response& response) {
    response.set_redirect(request.path + '/');
  });
  http.Get("/(api/)?[a-z_.]{0,40}",
           [](const httplib::Request& /*request*/, httplib::Response& response) { ask_for_token(response); });
}

void PageServer::serve(const httplib::Request& request, httplib::Response& response) {
  const std::string name = request.matches[3];
  if (!detail::constant_time_equal(request.matches[1].str(), token_)) {
    ask_for_token(response);
  } else if (!request.matches[2].matched) {
    send_reply(serve_file(name.empty() ? "index.html" : name), response);
  } else if (is_from_another_site(request)) {
    detail::say(response, 403, "only the inspector's own page may ask");
  } else {
    send_reply(ask(Task([&](const Answer& answer) { return answer(name, request.params); })), response);
  }
}

PageServer::~PageServer() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  tasks_.clear();
}

Result<std::string> PageServer::listen(const std::string& address) {
  const Result<detail::Url> url = detail::Url::parse_address(address);
  if (!url) return Error{ErrorCode::InvalidArgument, "--listen must be HOST:PORT, as in 127.0.0.1:8080"};
  if (!detail::is_loopback(url->host)) {
    return Error{ErrorCode::InvalidArgument, detail::printable(url->host) +
                                                 " is not a loopback address, and the page shows private components to "
                                                 "all who reach it; from another machine, use ssh -L"};
  }
  const Result<std::string> origin = listener_.listen(*url, "the page");
  return origin ? *origin + '/' + token_ : origin;
}

void PageServer::answer_requests(const Answer& answer, Duration timeout) {
  std::unique_lock lock(mutex_);
  if (timeout > Duration::zero()) has_tasks_.wait_for(lock, timeout, [this] { return !tasks_.empty(); });
  std::deque<Task> tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (Task& task : tasks) task(answer);
}

Reply PageServer::ask(Task task) {
  std::future<Reply> reply = task.get_future();
  {
    const std::scoped_lock lock(mutex_);
    if (is_closed_) return {503, "text/plain", "the inspector is stopping"};
    tasks_.push_back(std::move(task));
  }
  has_tasks_.notify_one();
  try {
    return reply.get();
  } catch (...) {
    return {500, "text/plain", detail::describe_exception()};
  }
}

}  // namespace mayfly::tool
