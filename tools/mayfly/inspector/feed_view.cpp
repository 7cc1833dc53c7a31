#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "lines/tick_printer.h"
#include "protocol/wire_enums.h"
#include "schema/rounded_floats.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

using Exchange = RequestLog::Exchange;

/// The code comes from the file, and may not be a valid enumerator.
std::string_view status_name(std::uint32_t code) {
  return detail::is_wire_status(code) ? to_string(static_cast<CommandStatus>(code)) : "(unknown)";
}

class FeedWriter {
 public:
  FeedWriter(Cursor& cursor, const RecordingIndex& recording_index)
      : cursor_(cursor), recording_(cursor.recording()), recording_index_(recording_index) {}

  /// A response has no entity, so use its request's.
  [[nodiscard]] std::uint64_t entity_of(const Item& item) const {
    if (item.kind != Item::Kind::CommandResponses) return item.entity;
    const Exchange* exchange = recording_index_.requests().find(item, cursor_.tick());
    return exchange != nullptr ? exchange->entity : 0;
  }

  Json describe(const Item& item) {
    using enum Item::Kind;
    Json row{{"kind", Item::kind_names.at(static_cast<std::size_t>(item.kind))}};
    if (const std::uint64_t entity = entity_of(item); entity != 0) row["entity"] = entity_id(entity);
    if (item.kind <= ReceivedEvents && item.kind != Mark)
      row["peer"] = item.name.empty() ? recording_.name_of(item.peer) : item.name;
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
        describe_command(item, row);
        break;
      case AuthorityChanges:
        row["type"] = recording_.component_name(item.component);
        row["text"] = to_string(static_cast<Authority>(item.code));
        break;
      case ReceivedEvents:
        describe_event(item, row);
        break;
      case EntityAdded:
        break;
      case EntityRemoved:
        row["text"] = to_string(static_cast<RemovalReason>(item.code));
        break;
      default:
        describe_row(item, row);
        break;
    }
    return row;
  }

 private:
  static std::string_view reason_name(std::uint32_t code) {
    return detail::is_wire_reason(code) ? to_string(static_cast<DisconnectReason>(code)) : "(unknown)";
  }

  void describe_event(const Item& item, Json& row) const {
    const detail::EventType* type = recording_.model().find_event(item.component, item.id);
    row["type"] = type != nullptr ? type->name : "(unknown)";
    // An event that the recording client sent is still in its form on the wire.
    std::string payload(item.bytes);
    if (type != nullptr && detail::expand_floats(detail::scope_of(*type), payload))
      add_value(row, "value", recording_.codec().write(*type->payload, payload));
  }

  void describe_command(const Item& item, Json& row) const {
    const bool is_request = item.kind == Item::Kind::CommandRequests;
    const Exchange* exchange = recording_index_.requests().find(item, cursor_.tick());
    const detail::CommandType* type = recording_.model().find_command(item.component, item.id);
    if (!is_request) {
      type = exchange != nullptr ? recording_.model().find_command(exchange->component, exchange->command) : nullptr;
    }
    if (type != nullptr) row["type"] = type->name;
    if (!is_request && item.code != static_cast<std::uint32_t>(CommandStatus::Success)) {
      row["text"] = item.bytes;
    } else if (type != nullptr) {
      add_value(row, "value", recording_.codec().write(is_request ? *type->request : *type->response, item.bytes));
    }

    const bool is_answered = exchange != nullptr && exchange->answered_tick != 0;
    if (!is_request || is_answered) row["status"] = status_name(is_request ? exchange->status : item.code);
    if (!is_answered || exchange->is_inherited) return;
    const double nanoseconds = static_cast<double>(exchange->answered_at) - static_cast<double>(exchange->asked_at);
    row["pairedTick"] = is_request ? exchange->answered_tick : exchange->asked_tick;
    row["milliseconds"] = nanoseconds / 1e6;
  }

  void describe_row(const Item& item, Json& row) {
    const detail::ComponentType& type = *recording_.model().find_component(item.component);
    row["type"] = type.name;
    if (item.kind != Item::Kind::ReceivedUpdates) {
      add_value(row, "value", recording_.codec().write(type, item.bytes));
    } else if (cursor_.replica().table(type.index).occupied(item.id)) {
      cursor_.describe({type.index, item.id}, row);
    } else {
      row["text"] = "and then removed";
    }
  }

  Cursor& cursor_;
  const Recording& recording_;
  const RecordingIndex& recording_index_;
};

}  // namespace

Json list_feed(Cursor& cursor, const RecordingIndex& recording_index, const FeedFilter& filter, Window window) {
  FeedWriter writer(cursor, recording_index);
  const std::vector<Item> out_of_band = recording_index.out_of_band_items(cursor.tick());
  std::array<std::vector<const Item*>, Item::kind_names.size()> by_kind;
  for (const std::vector<Item>* items : {&out_of_band, &cursor.items()}) {
    for (const Item& item : *items) {
      if (filter.entity == 0 || writer.entity_of(item) == filter.entity)
        by_kind.at(static_cast<std::size_t>(item.kind)).push_back(&item);
    }
  }

  Json counts = Json::object();
  Json rows = Json::array();
  std::size_t total = 0;
  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) {
    counts[Item::kind_names.at(kind)] = by_kind.at(kind).size();
    if (filter.hidden_kinds.contains(static_cast<Item::Kind>(kind))) continue;
    for (const Item* item : by_kind.at(kind)) {
      if (window.contains(total++)) rows.push_back(writer.describe(*item));
    }
  }
  return {{"total", total}, {"counts", std::move(counts)}, {"rows", std::move(rows)}};
}

}  // namespace mayfly::tool
