#include "connector.h"

#include "protocol/room_messages.h"

namespace mayfly::detail {

SessionOptions session_options_of(const ClientOptions& options) {
  return {.timeout = options.timeout,
          .reconnect_for = options.reconnect_for,
          .max_message_bytes = options.max_message_bytes,
          .max_unread_bytes = options.max_unread_bytes,
          .max_unacknowledged_bytes = options.max_unacknowledged_bytes,
          .max_list_entries = options.max_list_entries,
          .max_world_bytes = options.max_world_bytes};
}

Credentials credentials_of(const ClientOptions& options) {
  return {options.join_payload, options.token,
          options.room ? std::optional(to_wire(*options.room, wire::RoomRequest::JOIN)) : std::nullopt};
}

void Connector::connect(Destination destination, Credentials credentials) {
  session_.connection().close();
  destination_ = std::move(destination);
  session_.connection().open(destination_->transport(*network_), std::move(credentials));
  start_polling();
}

void Connector::start_polling() {
  if (keep_alive_thread_) return;
  keep_alive_thread_ = network_->repeat(keep_alive_period, [this] {
    // If the game's thread has the lock, it is doing this work itself.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) poll();
  });
}

void Connector::poll() {
  network_->poll();
  session_.connection().update();
  if (after_poll) after_poll();
}

}  // namespace mayfly::detail
