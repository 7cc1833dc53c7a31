#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "client_connection.h"

namespace mayfly::detail {

/// One request to a room host, on a connection that ends with the answer.
class RoomInquiry {
 public:
  using Answer = std::variant<wire::RoomReply, Disconnected>;

  /// `credentials.room` is the request, whose action must not be JOIN.
  RoomInquiry(const Clock& clock, const SessionOptions& options, const Transport& transport, Credentials credentials)
      : connection_(clock, nullptr, options) {
    connection_.open(transport, std::move(credentials));
  }

  /// Returns nothing until the host has answered or the connection has failed.
  std::optional<Answer> update() {
    connection_.update();
    if (connection_.room_reply()) return *connection_.room_reply();
    return connection_.stream()->end();
  }

  [[nodiscard]] const std::string& address() const { return connection_.stream()->address(); }

 private:
  ClientConnection connection_;
};

}  // namespace mayfly::detail
