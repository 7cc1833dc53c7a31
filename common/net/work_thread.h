#pragma once

#include <asio/io_context.hpp>
#include <asio/thread_pool.hpp>
#include <optional>

#include "work_queue.h"

namespace mayfly::detail {

/// A WorkQueue with one thread, which starts at the first submit(). `io` must outlive it.
class WorkThread final : public WorkQueue {
 public:
  explicit WorkThread(asio::io_context& io) : io_(io) {}

  Registration submit(std::function<void()> work, std::function<void()> done) override;

 private:
  asio::io_context& io_;
  std::optional<asio::thread_pool> thread_;
};

}  // namespace mayfly::detail
