#include "resolver.h"

#include <algorithm>
#include <array>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "mayfly/core/time.h"
#include "platform/detached_thread.h"

namespace mayfly::detail {
namespace {

/// Clients that ask for the same name share a look-up. An older one than this may be stuck on a network that has gone.
constexpr Duration longest_shared_age = std::chrono::seconds{1};
/// So that one stalled name cannot take every thread.
constexpr int max_look_ups_per_name = 3;

class Resolver {
 public:
  Registration add(asio::io_context& io, const std::string& host, AddressFamily family,
                   std::function<void(const Resolved&)> on_resolved) {
    auto callback = std::make_shared<Callback>(std::move(on_resolved));
    const std::scoped_lock lock(mutex_);
    look_up_for(host, family).waiters.push_back({&io, callback});
    start_thread();
    return {callback.get(), [this, callback](void*) mutable {
              remove(callback);
              callback.reset();
            }};
  }

 private:
  using Callback = std::function<void(const Resolved&)>;

  struct Waiter {
    asio::io_context* io;
    std::weak_ptr<Callback> callback;
  };

  struct LookUp {
    std::string host;
    AddressFamily family;
    bool is_running = false;
    TimePoint started_at{};
    std::vector<Waiter> waiters{};
  };
  using Position = std::list<LookUp>::iterator;

  LookUp& look_up_for(const std::string& host, AddressFamily family) {
    LookUp* newest = nullptr;
    int count = 0;
    for (LookUp& look_up : look_ups_) {
      if (look_up.host != host || look_up.family != family) continue;
      newest = &look_up;
      ++count;
    }
    const bool shares =
        newest != nullptr && (!newest->is_running || count == max_look_ups_per_name ||
                              std::chrono::steady_clock::now() < newest->started_at + longest_shared_age);
    return shares ? *newest : look_ups_.emplace_back(LookUp{host, family});
  }

  void remove(const std::shared_ptr<Callback>& callback) {
    const std::scoped_lock lock(mutex_);
    for (LookUp& look_up : look_ups_)
      std::erase_if(look_up.waiters, [&](const Waiter& waiter) { return waiter.callback.lock() == callback; });
    look_ups_.remove_if([](const LookUp& look_up) { return !look_up.is_running && look_up.waiters.empty(); });
  }

  /// Marks the oldest look-up that is not running as running, and returns it or the end.
  Position take_next() {
    const auto next = std::ranges::find(look_ups_, false, &LookUp::is_running);
    if (next != look_ups_.end()) {
      next->is_running = true;
      next->started_at = std::chrono::steady_clock::now();
    }
    return next;
  }

  void start_thread() {
    const auto first = thread_count_ < max_resolver_threads ? take_next() : look_ups_.end();
    if (first == look_ups_.end()) return;
    try {
      start_detached_thread([this, first] { work(first); });
      ++thread_count_;
    } catch (const std::system_error& no_thread) {
      complete(first, {{}, no_thread.code()});
    }
  }

  void work(Position look_up) {
    for (;;) {
      const Resolved resolved = resolve(look_up->host, look_up->family);
      const std::scoped_lock lock(mutex_);
      complete(look_up, resolved);
      look_up = take_next();
      if (look_up != look_ups_.end()) continue;
      --thread_count_;
      return;
    }
  }

  void complete(Position look_up, const Resolved& resolved) {
    for (const Waiter& waiter : look_up->waiters) {
      asio::post(*waiter.io, [weak = waiter.callback, resolved] {
        if (const auto callback = weak.lock()) (*callback)(resolved);
      });
    }
    look_ups_.erase(look_up);
  }

  std::mutex mutex_;
  /// Oldest first.
  std::list<LookUp> look_ups_;
  std::size_t thread_count_ = 0;
};

}  // namespace

Resolved resolve(const std::string& host, AddressFamily family) {
  using asio::ip::tcp;
  Resolved resolved;
  // A look-up may outlive every network, so it has a context of its own.
  asio::io_context io;
  tcp::resolver resolver(io);
  const tcp::resolver::results_type found =
      family == AddressFamily::Any
          ? resolver.resolve(host, "0", resolved.error)
          : resolver.resolve(family == AddressFamily::V6 ? tcp::v6() : tcp::v4(), host, "0", resolved.error);
  for (const auto& entry : found) {
    const asio::ip::address address = entry.endpoint().address();
    if (std::ranges::find(resolved.addresses, address) == resolved.addresses.end())
      resolved.addresses.push_back(address);
  }
  if (!resolved.error && resolved.addresses.empty()) resolved.error = asio::error::host_not_found;
  return resolved;
}

Registration resolve_in_background(asio::io_context& io, const std::string& host, AddressFamily family,
                                   std::function<void(const Resolved&)> on_resolved) {
  // Never destroyed, since its threads may outlive main(). It owns no memory while idle, so unloading leaks nothing.
  alignas(Resolver) static std::array<std::byte, sizeof(Resolver)> storage;
  static auto* const resolver = new (storage.data()) Resolver;
  return resolver->add(io, host, family, std::move(on_resolved));
}

}  // namespace mayfly::detail
