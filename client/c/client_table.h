#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "api_client.h"
#include "api_error.h"

// Turns handles into clients. A stale handle, or a second thread, gets an error and touches no client.
namespace mayfly::detail {

mayfly_client add_client(std::unique_ptr<ApiClient> client);

/// Exclusive use of a client, for one call.
class ClientLock {
 public:
  explicit ClientLock(mayfly_client handle);
  ClientLock(const ClientLock&) = delete;
  ClientLock& operator=(const ClientLock&) = delete;
  ~ClientLock();

  [[nodiscard]] ApiClient& client() const { return *client_; }
  /// Makes the handle stale.
  std::unique_ptr<ApiClient> take();

 private:
  std::atomic<std::uint64_t>* state_;
  std::uint64_t released_state_;
  ApiClient* client_;
};

/// Runs `work(client)` as the body of a C function.
template <class Work>
mayfly_status act(mayfly_client handle, Work work) noexcept {
  return guard([&] { work(ClientLock(handle).client()); });
}

/// The same, for a function whose result the caller may not want.
template <class T, class Work>
mayfly_status offer(mayfly_client handle, T* result, Work work) noexcept {
  if (result != nullptr) *result = {};
  return act(handle, [&](ApiClient& client) {
    const T value = work(client);
    if (result != nullptr) *result = value;
  });
}

template <class T, class Work>
mayfly_status answer(mayfly_client handle, T* result, Work work) noexcept {
  return offer(handle, result, [&](ApiClient& client) {
    not_null(result, "the pointer for the result");
    return work(client);
  });
}

/// Runs `work(client, type)`. The result is empty while the client waits for its schema.
template <class T, class Work>
mayfly_status answer_for(mayfly_client handle, mayfly_type ids, T* result, Work work) noexcept {
  return answer(handle, result, [&](ApiClient& client) {
    const DynamicType* type = client.find_type(static_cast<DynamicType::Role>(ids.role), ids.component, ids.id);
    return type != nullptr ? work(client, *type) : T{};
  });
}

}  // namespace mayfly::detail
