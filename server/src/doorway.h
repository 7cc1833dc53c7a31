#pragma once

#include <spdlog/fwd.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "mayfly/server.h"
#include "replica/replica.h"
#include "transport/message_stream.h"
#include "transport/network.h"

namespace mayfly::detail {

/// Adds the attribute that picks this one identity.
Identity with_own_attribute(Identity identity);

/// Listens and shakes hands. The game hears of a client only once it has agreed to the schema.
class Doorway {
 public:
  struct Guest {
    std::unique_ptr<MessageStream> stream;
    TimePoint deadline;
    PeerId id{};
    /// Set once it has been welcomed.
    std::optional<Connection> connection{};
    bool ready = false;
  };

  Doorway(Network& network, const ServerOptions& options, const SchemaModel& model, std::string session_id,
          spdlog::logger& logger)
      : network_(network), options_(options), model_(model), session_id_(std::move(session_id)), logger_(logger) {}

  /// Returns the URL with its real port.
  Result<Url> open(const Url& url);
  [[nodiscard]] bool is_open() const { return listener_ != nullptr; }
  void close(const Disconnected& why);

  /// Moves the handshakes on. Poll the network first.
  void pump();
  std::vector<Guest> take_ready_guests();

 private:
  void advance(Guest& guest, TimePoint now);
  void welcome(Guest& guest, const WireMessage& message);
  Result<Identity> authenticate(const JoinRequest& request);

  Network& network_;
  const ServerOptions& options_;
  const SchemaModel& model_;
  std::string session_id_;
  spdlog::logger& logger_;
  std::vector<Guest> guests_;
  std::uint64_t last_id_ = 0;
  Registration listener_;
};

}  // namespace mayfly::detail
