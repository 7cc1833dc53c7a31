#include "outbox.h"

#include "mayfly/core/usage_error.h"
#include "mayfly/reactive/channel.h"
#include "mayfly/schema/codec.h"

namespace mayfly::detail {

std::string encode_payload(const MessageTable& table, const void* payload) {
  std::string bytes;
  if (const Result<> encoded = encode(table, payload, bytes); !encoded) misuse({encoded.error().message});
  return bytes;
}

void IncomingRequest::fail(std::string_view message) const {
  if (const auto outbox = outbox_.lock()) outbox->answer(route_, CommandStatus::ApplicationError, std::string(message));
}

void IncomingRequest::succeed(const MessageTable& table, const void* response, bool is_durable) const {
  if (const auto outbox = outbox_.lock())
    outbox->answer(route_, CommandStatus::Success, encode_payload(table, response), is_durable);
}

}  // namespace mayfly::detail
