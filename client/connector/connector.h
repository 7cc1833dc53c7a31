#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "destination.h"
#include "mayfly/client_options.h"
#include "session/client_session.h"

namespace mayfly::detail {

/// The timeouts and limits of `options`.
SessionOptions session_options_of(const ClientOptions& options);

/// The payload, token and room of `options`.
Credentials credentials_of(const ClientOptions& options);

/// Runs a ClientSession on a Network. A keep-alive thread updates the session's connection while the game is busy, so
/// the handshake, heartbeats and reconnecting do not depend on frames.
class Connector {
 public:
  Connector(std::unique_ptr<Network> network, std::shared_ptr<const SchemaModel> own_model,
            const SessionOptions& options)
      : network_(std::move(network)), session_(*network_, std::move(own_model), options) {}

  /// Hold this to use the network, or anything in the session that touches its connection.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }

  void connect(Destination destination, Credentials credentials);
  /// Does the I/O that is ready, and updates the connection.
  void poll();
  /// Starts the keep-alive thread, unless connect() has.
  void start_polling();

  [[nodiscard]] Network& network() const { return *network_; }
  [[nodiscard]] ClientSession& session() { return session_; }
  /// Null between connections.
  [[nodiscard]] MessageStream* stream() const { return session_.connection().stream(); }
  [[nodiscard]] const Destination* destination() const { return stream() != nullptr ? &*destination_ : nullptr; }

  /// Called at the end of each poll(), with the lock held.
  std::function<void()> after_poll;

 private:
  /// Recursive because the game's logger and destructors run under it.
  mutable std::recursive_mutex mutex_;
  std::unique_ptr<Network> network_;
  std::optional<Destination> destination_;
  ClientSession session_;
  /// Declared last, so that the thread stops before the other members are destroyed.
  Registration keep_alive_thread_;
};

}  // namespace mayfly::detail
