#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mayfly/client_options.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/wire.pb.h"
#include "protocol/message_stream.h"
#include "schema/model.h"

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
  /// Empty if the session cannot be resumed.
  std::string resume_key;
  double ticks_per_second;
};

/// Room for the largest schema.
inline constexpr std::size_t max_welcome_bytes = std::size_t{5} << 20U;

wire::Hello hello_of(const ClientOptions& options);

/// Anything but a Welcome with a schema that fits ends the stream.
std::optional<Admission> answer_welcome(MessageStream& stream, const WireMessage& message,
                                        const std::shared_ptr<const SchemaModel>& own_model);

}  // namespace mayfly::detail
