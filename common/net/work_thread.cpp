#include "work_thread.h"

#include <asio/post.hpp>
#include <memory>
#include <utility>

namespace mayfly::detail {

Registration WorkThread::submit(std::function<void()> work, std::function<void()> done) {
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  auto job = std::make_shared<Job>(Job{std::move(work), std::move(done)});
  if (!thread_) thread_.emplace(1);
  asio::post(*thread_, [&io = io_, weak = std::weak_ptr(job)] {
    // The job is released before the post, so that only the registration can keep `done` alive.
    if (const auto wanted = weak.lock()) wanted->work();
    asio::post(io, [weak] {
      if (const auto wanted = weak.lock()) wanted->done();
    });
  });
  return job;
}

}  // namespace mayfly::detail
