#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mayfly/core/connection.h"
#include "mayfly/core/rooms.h"
#include "mayfly/wire.pb.h"
#include "protocol/message_stream.h"
#include "schema/model.h"
#include "session_options.h"

namespace mayfly::detail {

/// What the server's Welcome tells a client.
struct Admission {
  /// The server's schema, which is the one on the wire. `position_precision` has yet to be applied to it.
  std::shared_ptr<const SchemaModel> model;
  Identity identity;
  double position_precision;
  std::string session_id;
  /// The server's number for the connection.
  std::uint64_t client;
  /// Empty if the session cannot be resumed.
  std::string resume_key;
  double ticks_per_second;
  /// Set by a room host.
  std::optional<RoomInfo> room{};
};

/// Room for the largest schema.
inline constexpr std::size_t max_welcome_bytes = std::size_t{5} << 20U;

wire::Hello hello_of(const SessionOptions& options, const Credentials& credentials);

/// Replies with Ready. Closes the stream instead unless the message is a Welcome with a compatible schema.
std::optional<Admission> answer_welcome(MessageStream& stream, const WireMessage& message,
                                        const std::shared_ptr<const SchemaModel>& own_model);

}  // namespace mayfly::detail
