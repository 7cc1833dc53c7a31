#include "thread_pool.h"

#include <asio/packaged_task.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <future>
#include <vector>

#include "base/then.h"

namespace mayfly::detail {

struct ThreadPool::Threads : asio::thread_pool {
  using thread_pool::thread_pool;
};

ThreadPool::ThreadPool(std::size_t size) : threads_(size > 1 ? std::make_unique<Threads>(size - 1) : nullptr) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::run(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  run_then(
      [&] {
        for (std::size_t number = 1; number < count; ++number) {
          others.push_back(
              asio::post(threads_->get_executor(), std::packaged_task<void()>([&work, number] { work(number); })));
        }
        work(0);
      },
      [&] {
        for (const std::future<void>& other : others) other.wait();
      });
  for (std::future<void>& other : others) other.get();
}

}  // namespace mayfly::detail
