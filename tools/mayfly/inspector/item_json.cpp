#include "item_json.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "protocol/wire_enums.h"
#include "schema/rounded_floats.h"

namespace mayfly::tool {

using detail::Json;

namespace {

std::string_view reason_name(std::uint32_t code) {
  return detail::is_wire_reason(code) ? to_string(static_cast<DisconnectReason>(code)) : "(unknown)";
}

bool is_failure(const Item& item) {
  return item.kind == Item::Kind::CommandResponses && item.code != static_cast<std::uint32_t>(CommandStatus::Success);
}

const detail::CommandType* command_type(const Recording& recording, const Item& item,
                                        const std::optional<Exchange>& exchange) {
  if (item.kind == Item::Kind::CommandRequests) return recording.model().find_command(item.component, item.id);
  return exchange ? recording.model().find_command(exchange->component, exchange->command) : nullptr;
}

void outline_command(const Recording& recording, const Item& item, const std::optional<Exchange>& exchange, Json& row) {
  const bool is_request = item.kind == Item::Kind::CommandRequests;
  if (const detail::CommandType* type = command_type(recording, item, exchange)) row["type"] = type->name;
  if (is_failure(item)) row["text"] = item.bytes;
  if (!is_request) row["status"] = status_name(item.code);
  if (!exchange || !exchange->is_answered()) return;
  row["status"] = status_name(exchange->status);
  if (const std::optional<double> milliseconds = exchange->milliseconds()) {
    row["pairedTick"] = is_request ? exchange->answered_tick : exchange->asked_tick;
    row["milliseconds"] = *milliseconds;
  }
}

}  // namespace

void add_value(Json& object, std::string_view key, Result<Json> value) {
  object[value ? key : "error"] = value ? std::move(*value) : Json(value.error().message);
}

std::string_view status_name(std::uint32_t code) {
  return detail::is_wire_status(code) ? to_string(static_cast<CommandStatus>(code)) : "(unknown)";
}

const detail::MessageType* payload_type(const Recording& recording, const Item& item,
                                        const std::optional<Exchange>& exchange) {
  if (item.kind == Item::Kind::ReceivedEvents) {
    const detail::EventType* type = recording.model().find_event(item.component, item.id);
    return type != nullptr ? type->payload : nullptr;
  }
  const detail::CommandType* type = item.is_command() ? command_type(recording, item, exchange) : nullptr;
  if (type == nullptr || is_failure(item)) return nullptr;
  return item.kind == Item::Kind::CommandRequests ? type->request : type->response;
}

Json outline_item(const Recording& recording, const Item& item, const std::optional<Exchange>& exchange) {
  using enum Item::Kind;
  Json row{{"kind", item.kind_name()}};
  // A response has no entity, so use its request's.
  if (const std::uint64_t entity = exchange ? exchange->entity : item.entity; entity != 0)
    row["entity"] = entity_id(entity);
  if (item.kind <= ReceivedEvents && item.kind != Mark)
    row["peer"] = item.name.empty() ? recording.name_of(item.peer) : item.name;
  switch (item.kind) {
    case Connected:
    case Mark:
      row["text"] = item.bytes;
      break;
    case Disconnected:
      row["text"] = std::string(reason_name(item.code)) + ": " + item.bytes;
      break;
    case CommandRequests:
    case CommandResponses:
      outline_command(recording, item, exchange, row);
      break;
    case Corrections:
      row["text"] = std::to_string(item.code) + (item.code == 1 ? " misprediction" : " mispredictions");
      break;
    case AuthorityChanges:
      row["type"] = recording.component_name(item.component);
      row["text"] = to_string(static_cast<Authority>(item.code));
      break;
    case ReceivedEvents: {
      const detail::EventType* type = recording.model().find_event(item.component, item.id);
      row["type"] = type != nullptr ? type->name : "(unknown)";
      break;
    }
    case EntityAdded:
      break;
    case EntityRemoved:
      row["text"] = to_string(static_cast<RemovalReason>(item.code));
      break;
    default:
      row["type"] = recording.component_name(item.component);
      break;
  }
  return row;
}

Json describe_item(const Recording& recording, const Item& item, const std::optional<Exchange>& exchange) {
  Json row = outline_item(recording, item, exchange);
  if (item.kind == Item::Kind::ComponentAdded || item.kind == Item::Kind::ComponentRemoved)
    add_value(row, "value", recording.codec().write(*recording.model().find_component(item.component), item.bytes));
  const detail::MessageType* type = payload_type(recording, item, exchange);
  if (type == nullptr) return row;
  // An event that the recording client sent is still in its form on the wire.
  std::string payload(item.bytes);
  if (item.is_command() || detail::expand_floats({type, /*is_event=*/true}, payload))
    add_value(row, "value", recording.codec().write(*type, payload));
  return row;
}

}  // namespace mayfly::tool
