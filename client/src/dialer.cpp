#include "dialer.h"

namespace mayfly::detail {

void Dialer::dial(const Url& url, const ClientOptions& options) {
  stream_ = std::make_unique<MessageStream>(network_->connect(url), *network_, options.timeout);
  stream_->set_limits(options.max_message_bytes, options.max_unread_bytes);
  send_hello(*stream_, options.join_payload);
  if (keeper_) return;
  keeper_ = network_->repeat(keep_alive_period, [this] {
    // If the game's thread has the lock, it is doing this work itself.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) pump();
  });
}

void Dialer::hang_up() {
  stream_.reset();
  admission_.reset();
}

void Dialer::pump() {
  network_->poll();
  if (!stream_) return;
  stream_->keep_alive(network_->now());
  if (!admission_) admission_ = receive_welcome(*stream_, model_);
}

}  // namespace mayfly::detail
