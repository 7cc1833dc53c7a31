#include "tick_printer.h"

#include <algorithm>
#include <utility>

#include "protocol/identity.h"
#include "protocol/wire_authority.h"
#include "protocol/wire_enums.h"
#include "schema/message_type.h"
#include "schema/row_codec.h"

namespace mayfly::detail {
namespace {

Json to_json(const Identity& identity) {
  Json attributes{Json::Kind::List};
  for (const std::string& attribute : identity.attributes) attributes.items.push_back(Json::string(attribute));
  return Json::object().add("name", Json::string(identity.name)).add("attributes", std::move(attributes));
}

/// The direct fields that hold these leaves, each whole. One that is no longer set is null.
Json changed_fields(const ComponentType& type, Leaves leaves, const Json& whole) {
  const auto name_of = [&type](std::uint32_t number) -> const std::string& { return type.message->find(number)->name; };
  std::set<std::uint32_t> numbers;
  for (const std::uint32_t column : leaves.columns) numbers.insert(type.columns[column].path.front());
  for (const std::uint32_t index : leaves.blobs) {
    const Blob& blob = type.blobs[index];
    if (!blob.parent_path.empty()) {
      numbers.insert(blob.parent_path.front());
      continue;
    }
    // The case that a oneof has implies that the others are gone.
    const auto set = std::ranges::find_if(blob.numbers,
                                          [&](std::uint32_t number) { return whole.find(name_of(number)) != nullptr; });
    if (set != blob.numbers.end()) {
      numbers.insert(*set);
    } else {
      numbers.insert(blob.numbers.begin(), blob.numbers.end());
    }
  }
  Json changed = Json::object();
  for (const std::uint32_t number : numbers) {
    const Json* value = whole.find(name_of(number));
    changed.add(name_of(number), value != nullptr ? *value : Json{});
  }
  return changed;
}

}  // namespace

TickPrinter::TickPrinter(const std::shared_ptr<const SchemaModel>& model, std::optional<Identity> identity, Print print)
    : codec_(model),
      replica_(model),
      decoder_(replica_, *this),
      identity_(std::move(identity)),
      print_(std::move(print)) {}

bool TickPrinter::apply(const wire::Tick& tick, const std::function<void()>& before_removals) {
  if (tick.from_datagram()) {
    const std::uint64_t last_applied = std::exchange(tick_, tick.number());
    const bool applied = decoder_.apply_changes(tick);
    tick_ = last_applied;
    return applied;
  }
  if (tick.number() <= tick_) return false;
  if (std::exchange(tick_, tick.number()) == 0 && identity_) print_connected(*identity_, {});
  const auto each = [this](const auto& items, auto print_one) {
    return std::ranges::all_of(items, std::bind_front(print_one, this));
  };
  const bool applied =
      decoder_.apply_changes(tick) && each(tick.authority_changes(), &TickPrinter::print_authority_change) &&
      each(tick.events(), &TickPrinter::print_event) && each(tick.requests(), &TickPrinter::print_request) &&
      each(tick.responses(), &TickPrinter::print_response);
  if (applied && before_removals) before_removals();
  if (!applied || !decoder_.apply_entity_removals(tick)) return false;
  if (tick.synchronized()) print({"Synchronized"});
  return true;
}

void TickPrinter::expect_response(const wire::Request& request) {
  const CommandType* command = codec_.model().find_command(request.component(), request.command());
  if (command != nullptr) awaited_[request.id()] = {request.entity(), command};
}

void TickPrinter::respond(std::uint64_t request, CommandStatus status, std::string_view payload, Json more) {
  const auto node = awaited_.extract(request);
  if (node.empty()) return;
  const auto [entity, command] = node.mapped();
  const Subject subject{"CommandResponses", entity, command->name};
  if (!wants(subject)) return;
  Json outcome = Json::object().add("request", Json::number(request)).add("status", Json::string(to_string(status)));
  if (status != CommandStatus::Success) outcome.add("message", Json::string(payload));
  for (Json& member : more.items) outcome.items.push_back(std::move(member));
  print(subject, status == CommandStatus::Success ? codec_.write(*command->response, payload) : Json{},
        std::move(outcome));
}

void TickPrinter::disconnect(const Disconnected& end, Json more) {
  while (!awaited_.empty()) respond(awaited_.begin()->first, CommandStatus::Disconnected, end.message);
  print({"Disconnected"},
        Json::object().add("reason", Json::string(to_string(end.reason))).add("message", Json::string(end.message)),
        std::move(more));
}

void TickPrinter::print_connected(const Identity& identity, Json more) {
  print({"Connected"}, to_json(identity), std::move(more));
}

void TickPrinter::print_authority(std::uint64_t entity, std::uint32_t component, Authority authority, Json more) {
  print({"AuthorityChanges", entity, codec_.model().find_component(component)->name},
        Json::string(to_string(authority)), std::move(more));
}

void TickPrinter::print_at(std::uint64_t tick, const Subject& subject, Json value) {
  const std::uint64_t last_applied = std::exchange(tick_, tick);
  print(subject, std::move(value));
  tick_ = last_applied;
}

void TickPrinter::entity_added(std::uint64_t entity) { print({"EntityAdded", entity}); }

bool TickPrinter::row_added(RowRef row) {
  print_row("ComponentAdded", row);
  return true;
}

bool TickPrinter::row_changed(RowRef row, Leaves leaves) {
  const Subject subject = subject_of("ReceivedUpdates", row);
  if (leaves.empty() || !wants(subject)) return true;
  Result<Json> value = value_of(row);
  if (value) value = changed_fields(replica_.type(row), leaves, *value);
  print(subject, std::move(value));
  return true;
}

void TickPrinter::row_removed(RowRef row) { print_row("ComponentRemoved", row); }

void TickPrinter::entity_removed(std::uint64_t entity, std::span<const RowRef> rows, RemovalReason reason) {
  for (const RowRef row : rows) row_removed(row);
  print({"EntityRemoved", entity}, Json::object().add("reason", Json::string(to_string(reason))));
}

bool TickPrinter::print_authority_change(const wire::AuthorityChange& change) {
  const std::optional<RowRef> row = replica_.find(change.entity(), change.component());
  if (!row || !is_wire_authority(change.state())) return false;
  print_authority(change.entity(), change.component(), static_cast<Authority>(change.state()), {});
  return true;
}

bool TickPrinter::print_event(const wire::Event& event) {
  const EventType* type = codec_.model().find_event(event.component(), event.event());
  if (type == nullptr) return false;
  const Subject subject{"ReceivedEvents", event.entity(), type->name};
  if (wants(subject)) print(subject, codec_.write(*type->payload, event.payload()));
  return true;
}

bool TickPrinter::print_request(const wire::Request& request) {
  const CommandType* type = codec_.model().find_command(request.component(), request.command());
  if (type == nullptr) return false;
  print({"CommandRequests", request.entity(), type->name}, codec_.write(*type->request, request.payload()),
        Json::object().add("request", Json::number(request.id())).add("caller", to_json(from_wire(request.caller()))));
  return true;
}

bool TickPrinter::print_response(const wire::Response& response) {
  if (!is_wire_status(response.status())) return false;
  respond(response.id(), static_cast<CommandStatus>(response.status()), response.payload());
  return true;
}

void TickPrinter::print_row(std::string_view kind, RowRef row) {
  if (const Subject subject = subject_of(kind, row); wants(subject)) print(subject, value_of(row));
}

TickPrinter::Subject TickPrinter::subject_of(std::string_view kind, RowRef row) {
  return {kind, replica_.info(row).entity, replica_.type(row).name};
}

Result<Json> TickPrinter::value_of(RowRef row) const {
  return codec_.write(replica_.type(row), encode_row(replica_.type(row), replica_.view(row)));
}

bool TickPrinter::wants(const Subject& subject) const {
  const auto admits = [](const auto& set, const auto& item) { return set.empty() || set.contains(item); };
  return tick_ >= filter_.first_tick && tick_ <= filter_.last_tick && admits(filter_.entities, subject.entity) &&
         admits(filter_.types, subject.type) && admits(filter_.kinds, subject.kind);
}

void TickPrinter::print(const Subject& subject, Result<Json> value, Json more) {
  if (!wants(subject)) return;
  Json line = Json::object();
  line.add("tick", Json::number(tick_))
      .add("entity", subject.entity != 0 ? Json::number(subject.entity) : Json{})
      .add("kind", Json::string(subject.kind))
      .add("type", subject.type.empty() ? Json{} : Json::string(subject.type))
      .add("value", value ? std::move(*value) : Json{});
  if (!value) line.add("error", Json::string(value.error().message));
  for (Json& member : more.items) line.items.push_back(std::move(member));
  print_(to_text(line));
}

}  // namespace mayfly::detail
