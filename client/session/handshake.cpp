#include "handshake.h"

#include <vector>

#include "base/printable.h"
#include "mayfly/wire.pb.h"
#include "protocol/identity.h"
#include "protocol/precision.h"
#include "protocol/room_messages.h"
#include "schema/compatibility.h"

namespace mayfly::detail {
namespace {

Result<std::shared_ptr<const SchemaModel>> agree_on_schema(const std::string& descriptors,
                                                           const std::shared_ptr<const SchemaModel>& own_model) {
  if (descriptors == own_model->descriptors()) return own_model;
  auto model = SchemaModel::parse(descriptors);
  if (!model) return Error{ErrorCode::InvalidSchema, "the server's schema is not valid: " + model.error().message};

  const std::vector<std::string> conflicts = find_conflicts(**model, *own_model);
  if (conflicts.empty()) return model;
  const std::string more = conflicts.size() > 1 ? " (and " + std::to_string(conflicts.size() - 1) + " more)" : "";
  return Error{ErrorCode::SchemaMismatch, "the schemas do not match: " + conflicts.front() + more};
}

}  // namespace

wire::Hello hello_of(const SessionOptions& options, const Credentials& credentials) {
  wire::Hello hello;
  hello.set_protocol_version(protocol_version);
  hello.set_oldest_protocol_version(oldest_protocol_version);
  hello.set_timeout_ms(
      static_cast<std::uint32_t>(std::chrono::floor<std::chrono::milliseconds>(options.timeout).count()));
  hello.set_join_payload(credentials.join_payload);
  hello.set_token(credentials.token);
  hello.set_can_resume(options.reconnect_for > Duration::zero());
  hello.set_inspects(options.feed == Feed::Records);
  hello.set_takes_datagrams(options.feed == Feed::TicksAndDatagrams);
  if (credentials.room) *hello.mutable_room() = *credentials.room;
  return hello;
}

std::optional<Admission> answer_welcome(MessageStream& stream, const WireMessage& message,
                                        const std::shared_ptr<const SchemaModel>& own_model) {
  wire::Welcome welcome;
  if (!message.parse(MessageKind::Welcome, welcome) || !is_position_precision(welcome.position_precision())) {
    stream.close(DisconnectReason::ProtocolError, "the server's welcome is malformed");
    return std::nullopt;
  }
  if (welcome.protocol_version() < oldest_protocol_version || welcome.protocol_version() > protocol_version) {
    stream.close(DisconnectReason::VersionMismatch, "the server chose protocol version " +
                                                        std::to_string(welcome.protocol_version()) +
                                                        ", which this client does not speak");
    return std::nullopt;
  }
  const auto model = agree_on_schema(welcome.descriptors(), own_model);
  if (!model) {
    stream.close(DisconnectReason::SchemaMismatch, printable(model.error().message));
    return std::nullopt;
  }
  stream.set_remote_timeout(welcome.timeout_ms());
  stream.share_clock();
  stream.send(MessageKind::Ready, {});
  return Admission{*model,
                   from_wire(welcome.identity()),
                   welcome.position_precision(),
                   welcome.session_id(),
                   welcome.client(),
                   welcome.resume_key(),
                   welcome.ticks_per_second(),
                   welcome.has_room() ? std::optional(from_wire(welcome.room())) : std::nullopt};
}

}  // namespace mayfly::detail
