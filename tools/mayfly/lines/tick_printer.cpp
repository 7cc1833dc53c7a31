#include "tick_printer.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "protocol/identity.h"
#include "schema/message_type.h"
#include "schema/row_codec.h"

namespace mayfly::detail {
namespace {

Json to_json(const Identity& identity) { return {{"name", identity.name}, {"attributes", identity.attributes}}; }

/// The whole value of each top-level field that contains a changed leaf. A field that is now unset is null.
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
    // If a case of the oneof is set, print only that case.
    const auto set =
        std::ranges::find_if(blob.numbers, [&](std::uint32_t number) { return whole.contains(name_of(number)); });
    if (set != blob.numbers.end()) {
      numbers.insert(*set);
    } else {
      numbers.insert(blob.numbers.begin(), blob.numbers.end());
    }
  }
  JsonMembers changed;
  for (const std::uint32_t number : numbers)
    changed.emplace_back(name_of(number), whole.value(name_of(number), Json()));
  return object_of(std::move(changed));
}

}  // namespace

TickPrinter::TickPrinter(const std::shared_ptr<const SchemaModel>& model, std::optional<Identity> identity, Print print)
    : codec_(model),

      identity_(std::move(identity)),
      print_(std::move(print)) {}

void TickPrinter::print_changes(const ChangeSet& changes, const std::function<void()>& before_removals) {
  Replica& replica = *changes.replica;
  const std::uint64_t last_tick = std::exchange(tick_, changes.tick);
  if (last_tick == 0 && identity_) print_connected(*std::exchange(identity_, std::nullopt), {});

  for (const ChangeSet::AddedEntity& entity : changes.added_entities) print({"EntityAdded", entity.id});
  for (const ChangeSet::TableDelta* delta : changes.tables) print_table(replica, *delta);
  for (const ChangeSet::AuthorityChange& change : changes.authority_changes)
    print_authority(replica.info(change.row).entity, replica.type(change.row).id, change.authority, {});
  for (const wire::Event& event : changes.events()) print_event(event);
  for (const wire::Request& request : changes.requests()) print_request(request);
  for (const CommandResult& result : changes.responses) print_response(result);
  if (before_removals && !changes.from_datagram) before_removals();
  for (const ChangeSet::RemovedEntity& entity : changes.removed_entities) {
    for (const RowRef row : changes.rows_of(entity)) print_row("ComponentRemoved", replica, row);
    print({"EntityRemoved", entity.id}, Json{{"reason", to_string(entity.reason)}});
  }
  if (changes.synchronized) print({"Synchronized"});
  if (changes.from_datagram) tick_ = last_tick;
}

void TickPrinter::print_response(const CommandResult& result, JsonMembers more) {
  const auto& [request, target, status, payload] = result;
  const CommandType* command = codec_.model().find_command(target.component, target.command);
  if (command == nullptr) return;
  const Subject subject{"CommandResponses", target.entity, command->name};
  if (!wants(subject)) return;
  JsonMembers outcome{{"request", request}, {"status", to_string(status)}};
  if (status != CommandStatus::Success) outcome.emplace_back("message", payload);
  std::ranges::move(more, std::back_inserter(outcome));
  print(subject, status == CommandStatus::Success ? codec_.write(*command->response, payload) : Json(),
        std::move(outcome));
}

void TickPrinter::print_disconnected(const Disconnected& end, JsonMembers more) {
  print({"Disconnected"}, Json{{"reason", to_string(end.reason)}, {"message", end.message}}, std::move(more));
}

void TickPrinter::print_connected(const Identity& identity, JsonMembers more) {
  print({"Connected"}, to_json(identity), std::move(more));
}

void TickPrinter::print_authority(std::uint64_t entity, std::uint32_t component, Authority authority,
                                  JsonMembers more) {
  print({"AuthorityChanges", entity, codec_.model().find_component(component)->name}, Json(to_string(authority)),
        std::move(more));
}

void TickPrinter::print_at(std::uint64_t tick, const Subject& subject, Json value) {
  const std::uint64_t last_applied = std::exchange(tick_, tick);
  print(subject, std::move(value));
  tick_ = last_applied;
}

void TickPrinter::print_request(const wire::Request& request) {
  const CommandType* type = codec_.model().find_command(request.component(), request.command());
  if (type == nullptr) return;
  print({"CommandRequests", request.entity(), type->name}, codec_.write(*type->request, request.payload()),
        {{"request", request.id()}, {"caller", to_json(from_wire(request.caller()))}});
}

void TickPrinter::print_table(Replica& replica, const ChangeSet::TableDelta& delta) {
  delta.updated.each_row([&](RowRef row, Leaves leaves) {
    const Subject subject{"ReceivedUpdates", replica.info(row).entity, replica.type(row).name};
    if (leaves.empty() || !wants(subject)) return;
    Result<Json> value = value_of(replica, row);
    if (value) value = changed_fields(replica.type(row), leaves, *value);
    print(subject, std::move(value));
  });
  for (const std::uint32_t place : delta.removed) print_row("ComponentRemoved", replica, {delta.table, place});
  for (const std::uint32_t place : delta.added) print_row("ComponentAdded", replica, {delta.table, place});
}

void TickPrinter::print_row(std::string_view kind, Replica& replica, RowRef row) {
  const Subject subject{kind, replica.info(row).entity, replica.type(row).name};
  if (wants(subject)) print(subject, value_of(replica, row));
}

void TickPrinter::print_event(const wire::Event& event) {
  const EventType* type = codec_.model().find_event(event.component(), event.event());
  if (type == nullptr) return;
  const Subject subject{"ReceivedEvents", event.entity(), type->name};
  if (wants(subject)) print(subject, codec_.write(*type->payload, event.payload()));
}

Result<Json> TickPrinter::value_of(const Replica& replica, RowRef row) const {
  return codec_.write(replica.type(row), encode_row(replica.type(row), replica.view(row)));
}

bool TickPrinter::wants(const Subject& subject) const {
  const auto admits = [](const auto& set, const auto& item) { return set.empty() || set.contains(item); };
  return tick_ >= filter_.first_tick && tick_ <= filter_.last_tick && admits(filter_.entities, subject.entity) &&
         admits(filter_.types, subject.type) && admits(filter_.kinds, subject.kind);
}

void TickPrinter::print(const Subject& subject, Result<Json> value, JsonMembers more) {
  if (!wants(subject)) return;
  JsonMembers line{{"tick", tick_},
                   {"entity", subject.entity != 0 ? Json(subject.entity) : Json()},
                   {"kind", subject.kind},
                   {"type", string_or_null(subject.type)}};
  line.emplace_back("value", value ? std::move(*value) : Json());
  if (!value) line.emplace_back("error", value.error().message);
  std::ranges::move(more, std::back_inserter(line));
  print_(to_text(object_of(std::move(line))));
}

}  // namespace mayfly::detail
