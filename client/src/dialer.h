#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "handshake.h"
#include "mayfly/client.h"
#include "transport/message_stream.h"
#include "transport/network.h"

namespace mayfly::detail {

/// A client's connection, up to where ticks are given meaning. It is all that the keeper thread touches: the keeper
/// shakes hands, sends heartbeats and buffers input while the game is busy with something else.
class Dialer {
 public:
  Dialer(std::unique_ptr<Network> network, std::shared_ptr<const SchemaModel> model)
      : network_(std::move(network)), model_(std::move(model)) {}

  /// Hold this around everything below.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }

  void dial(const Url& url, const ClientOptions& options);
  void hang_up();
  /// Does the I/O that is ready, and whatever is due.
  void pump();

  [[nodiscard]] Network& network() const { return *network_; }
  /// Null between connections.
  [[nodiscard]] MessageStream* stream() const { return stream_.get(); }
  /// Set once the handshake is over. From then on, the stream's messages are the caller's.
  [[nodiscard]] const std::optional<Admission>& admission() const { return admission_; }

 private:
  /// Recursive because the game's logger and destructors run under it.
  mutable std::recursive_mutex mutex_;
  std::unique_ptr<Network> network_;
  std::shared_ptr<const SchemaModel> model_;
  std::unique_ptr<MessageStream> stream_;
  std::optional<Admission> admission_;
  /// Last, so that it stops first.
  Registration keeper_;
};

}  // namespace mayfly::detail
