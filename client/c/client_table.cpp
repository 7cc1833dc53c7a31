#include "client_table.h"

#include <array>

namespace mayfly::detail {
namespace {

constexpr std::uint64_t max_clients = 4096;
constexpr std::uint64_t free_slot = 0;
/// Set in a slot's state while a call is using its client. No handle has it.
constexpr std::uint64_t busy = std::uint64_t{1} << 63U;

struct Slot {
  /// The handle, which is a serial number times `max_clients`, plus the slot's index.
  std::atomic<std::uint64_t> state;
  /// A raw pointer, so that nothing is destroyed at exit while a thread may still use it.
  ApiClient* client;
};

std::array<Slot, max_clients> slots{};
std::atomic<std::uint64_t> last_client_serial = 0;

}  // namespace

mayfly_client add_client(std::unique_ptr<ApiClient> client) {
  for (std::uint64_t index = 0; index < max_clients; ++index) {
    Slot& slot = slots[index];
    if (std::uint64_t expected = free_slot; !slot.state.compare_exchange_strong(expected, busy)) continue;
    slot.client = client.release();
    const std::uint64_t handle = ++last_client_serial * max_clients + index;
    slot.state = handle;
    return {handle};
  }
  refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "a process can have at most 4,096 clients");
}

ClientLock::ClientLock(mayfly_client handle)
    : state_(&slots[handle.handle % max_clients].state), released_state_(handle.handle) {
  const bool is_well_formed = handle.handle != free_slot && handle.handle < busy;
  std::uint64_t state = handle.handle;
  if (!is_well_formed || !state_->compare_exchange_strong(state, handle.handle | busy, std::memory_order_acquire)) {
    if (is_well_formed && state == (handle.handle | busy))
      refuse(MAYFLY_ERROR_USAGE, "another thread is using this client");
    refuse(MAYFLY_ERROR_BAD_HANDLE, "that client is null, or has been destroyed");
  }
  client_ = slots[handle.handle % max_clients].client;
}

ClientLock::~ClientLock() { state_->store(released_state_, std::memory_order_release); }

std::unique_ptr<ApiClient> ClientLock::take() {
  slots[released_state_ % max_clients].client = nullptr;
  released_state_ = free_slot;
  return std::unique_ptr<ApiClient>(client_);
}

}  // namespace mayfly::detail
