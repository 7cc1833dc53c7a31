#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mayfly/reactive/connection.h"
#include "schema/model.h"
#include "transport/message_stream.h"

namespace mayfly::detail {

/// What a client learns by being let in.
struct Admission {
  /// The server's schema, which is the one on the wire.
  std::shared_ptr<const SchemaModel> model;
  Identity identity;
  double position_precision;
  std::string session_id;
  /// The server's number for the connection.
  std::uint64_t client;
};

void send_hello(MessageStream& stream, const std::string& join_payload);

/// Answers the server's Welcome if it has come. A schema that does not fit ends the stream.
std::optional<Admission> receive_welcome(MessageStream& stream, const std::shared_ptr<const SchemaModel>& own_model);

}  // namespace mayfly::detail
