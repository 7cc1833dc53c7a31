#include "capture/tick_comparer.h"

#include <algorithm>
#include <string>

#include "core/printable.h"
#include "mayfly/reactive/commands.h"
#include "schema/row_codec.h"

namespace mayfly {

std::string to_string(const Difference& difference) {
  std::string text = "tick " + std::to_string(difference.tick);
  if (difference.entity != 0) text += ", entity " + std::to_string(difference.entity);
  if (!difference.type.empty()) text += ", " + difference.type;
  if (!difference.field.empty()) text += ", " + difference.field;
  return text + ": " + difference.first + " against " + difference.second;
}

namespace detail {
namespace {

using Side = TickComparer::Side;

Difference only_one_has(bool is_first, std::uint64_t entity, std::string type = {}) {
  return {0, entity, std::move(type), {}, is_first ? "present" : "absent", is_first ? "absent" : "present"};
}

std::optional<Difference> in_field(std::uint64_t entity, const std::string& type,
                                   std::optional<ValueComparer::Mismatch> mismatch) {
  constexpr std::size_t longest = 200;
  if (!mismatch) return std::nullopt;
  const auto shorten = [](const std::string& text) {
    return text.size() > longest ? text.substr(0, longest) + "..." : text;
  };
  return Difference{0, entity, type, mismatch->field, shorten(mismatch->first), shorten(mismatch->second)};
}

const SchemaModel& model_in(const Side& side) { return side.scenery.replica().model(); }

bool may_be_stale(const Side& side, std::uint64_t entity, std::uint32_t component) {
  return side.is_owed && !std::ranges::binary_search(side.digest.touches(), TickDigest::Touch{entity, component});
}

std::string writer_of(const Side& side, RowRef row) {
  const auto writer = static_cast<std::uint64_t>(side.scenery.replica().info(row).writer);
  return printable(side.server->identity_of(writer).name());
}

/// As indexes into the tick's events.
std::vector<int> shared_events(const Side& side, const Side& other) {
  std::vector<int> events;
  for (int index = 0; side.has_tick && index < side.scenery.tick().events_size(); ++index) {
    const wire::Event& event = side.scenery.tick().events(index);
    const auto knows = [&](const Side& who) {
      return model_in(who).find_event(event.component(), event.event()) != nullptr;
    };
    if (knows(side) && knows(other)) events.push_back(index);
  }
  return events;
}

const EventType& type_in(const Side& side, const wire::Event& event) {
  return *model_in(side).find_event(event.component(), event.event());
}

const CommandType& type_in(const Side& side, const capture::Call& call) {
  return *model_in(side).find_command(call.component(), call.command());
}

auto key_of(const wire::Event& event) { return std::tuple(event.entity(), event.component(), event.event()); }
auto key_of(const capture::Call& call) { return std::tuple(call.entity(), call.component(), call.command()); }

bool is_shared(const capture::Call& call, const Side& side, const Side& other) {
  return model_in(side).find_command(call.component(), call.command()) != nullptr &&
         model_in(other).find_command(call.component(), call.command()) != nullptr;
}

std::vector<const capture::Call*> shared_calls(const Side& side, const Side& other) {
  std::vector<const capture::Call*> calls;
  for (const capture::Call& call : side.server_tick->calls()) {
    if (is_shared(call, side, other)) calls.push_back(&call);
  }
  return calls;
}

std::vector<const RecordedServer::Exchange*> shared_answers(const Side& side, const Side& other) {
  std::vector<const RecordedServer::Exchange*> answers;
  for (const RecordedServer::Exchange& exchange : side.server->answered()) {
    if (is_shared(exchange.call, side, other)) answers.push_back(&exchange);
  }
  return answers;
}

std::string describe_leavers(const Side& side) {
  std::string text;
  for (const capture::Left& left : side.server_tick->left()) {
    text += (text.empty() ? "" : ", ") + printable(side.server->identity_of(left.client()).name()) + " (" +
            std::string(to_string(static_cast<DisconnectReason>(left.reason()))) + ")";
  }
  return text.empty() ? "nobody" : text;
}

std::string describe_attributes(const Side& side, std::uint64_t client) {
  const wire::Identity identity = side.server->identity_of(client);
  std::string text;
  for (const std::string& attribute : identity.attributes()) text += (text.empty() ? "" : ", ") + printable(attribute);
  return printable(identity.name()) + " with [" + text + "]";
}

/// Whether a client was sent each of the events that `shared` lists.
std::vector<bool> events_heard(const Side& side, const capture::ClientTick& news, const std::vector<int>& shared) {
  std::vector<bool> by_index(side.scenery.tick().events_size(), news.all_events());
  for (const std::uint32_t index : news.events()) {
    if (index < by_index.size()) by_index[index] = true;
  }
  std::vector<bool> heard(shared.size());
  for (std::size_t index = 0; index < shared.size(); ++index) heard[index] = by_index[shared[index]];
  return heard;
}

/// The two sides' events must have been found equal.
std::optional<Difference> compare_clients(const Side& first, const Side& second) {
  const std::vector<int> events = shared_events(first, second);
  const std::vector<int> other_events = shared_events(second, first);
  FlatMap<std::uint64_t, const capture::ClientTick*> others;
  for (const capture::ClientTick& news : second.server_tick->clients()) others[news.client()] = &news;
  for (const capture::ClientTick& news : first.server_tick->clients()) {
    const auto other = others.find(news.client());
    if (other == others.end()) continue;
    if (!news.identity().empty() || !other->second->identity().empty()) {
      Difference attributes{.field = "(attributes)",
                            .first = describe_attributes(first, news.client()),
                            .second = describe_attributes(second, news.client())};
      if (attributes.first != attributes.second) return attributes;
    }
    const std::vector<bool> heard = events_heard(first, news, events);
    const std::vector<bool> other_heard = events_heard(second, *other->second, other_events);
    const auto index = static_cast<std::size_t>(std::ranges::mismatch(heard, other_heard).in1 - heard.begin());
    if (index == heard.size()) continue;
    const wire::Event& event = first.scenery.tick().events(events[index]);
    const auto fate = [&](bool is_sent) {
      return (is_sent ? "sent to " : "kept from ") + printable(first.server->identity_of(news.client()).name());
    };
    return Difference{
        0, event.entity(), type_in(first, event).name, "(audience)", fate(heard[index]), fate(other_heard[index])};
  }
  return std::nullopt;
}

std::optional<Difference> compare_connections(const Side& first, const Side& second) {
  const auto cause = [](const Side& side) { return capture::ServerTick::Cause_Name(side.server_tick->cause()); };
  if (cause(first) != cause(second))
    return Difference{.field = "(cause)", .first = cause(first), .second = cause(second)};
  Difference leavers{.field = "(left)", .first = describe_leavers(first), .second = describe_leavers(second)};
  return leavers.first != leavers.second ? std::optional(leavers) : std::nullopt;
}

}  // namespace

void TickDigest::start(Replica& replica) {
  replica_ = &replica;
  touches_.clear();
}

bool TickDigest::row_changed(RowRef row, Leaves /*leaves*/) {
  touches_.push_back({replica_->info(row).entity, replica_->type(row).id});
  return true;
}

TickComparer::TickComparer(const SchemaModel& first, const SchemaModel& second)
    : values_(first, second), has_one_schema_(first.descriptors() == second.descriptors()) {
  const auto precisions = [](const SchemaModel& model) {
    std::vector<double> all;
    for (const ComponentType& type : model.components()) {
      for (const Column& column : type.columns) all.push_back(column.precision);
    }
    return all;
  };
  has_one_schema_ = has_one_schema_ && precisions(first) == precisions(second);
}

std::optional<Difference> TickComparer::compare(std::uint64_t tick, const Side& first, const Side& second) {
  const Sides sides{first, second};
  const bool are_servers = first.server != nullptr && second.server != nullptr;
  std::optional<Difference> found;
  for (const std::uint64_t entity : entities_to_compare(sides)) {
    if (!found) found = compare_entity(entity, sides);
  }
  if (!found) found = compare_events(sides);
  if (!found && are_servers) found = compare_calls(sides);
  if (!found && are_servers) found = compare_answers(sides);
  if (!found && are_servers) found = compare_connections(first, second);
  if (!found && are_servers) found = compare_clients(first, second);
  if (found) found->tick = tick;
  return found;
}

std::vector<std::uint64_t> TickComparer::entities_to_compare(Sides sides) {
  std::vector<std::uint64_t> entities;
  for (const Side* side : {&sides.first, &sides.second}) {
    if (side->is_owed) std::ranges::sort(side->digest.touches());
    for (const TickDigest::Touch touch : side->digest.touches()) entities.push_back(touch.entity);
    if (side->server_tick != nullptr) {
      for (const auto& change : side->server_tick->authority_changes()) entities.push_back(change.entity());
    }
    if (has_compared_) continue;
    for (const auto& [entity, slot] : side->scenery.replica().entities()) entities.push_back(entity);
  }
  has_compared_ = true;

  if (sides.first.is_owed || sides.second.is_owed) {
    for (const std::uint64_t entity : entities) {
      sides.first.scenery.replica().entities().contains(entity) ? void(put_off_.insert(entity))
                                                                : void(put_off_.erase(entity));
    }
  } else {
    entities.insert(entities.end(), put_off_.begin(), put_off_.end());
    put_off_.clear();
  }
  std::ranges::sort(entities);
  entities.erase(std::ranges::unique(entities).begin(), entities.end());
  return entities;
}

std::optional<Difference> TickComparer::compare_entity(std::uint64_t entity, Sides sides) const {
  const Replica& first = sides.first.scenery.replica();
  const Replica& second = sides.second.scenery.replica();
  const std::optional<std::uint32_t> first_slot = first.slot_of(entity);
  const std::optional<std::uint32_t> second_slot = second.slot_of(entity);
  if (!first_slot && !second_slot) return std::nullopt;
  if (!first_slot || !second_slot) return only_one_has(first_slot.has_value(), entity);

  std::vector<std::uint32_t> components;
  for (const RowRef row : first.record(*first_slot).rows) components.push_back(first.type(row).id);
  for (const RowRef row : second.record(*second_slot).rows) components.push_back(second.type(row).id);
  std::ranges::sort(components);
  components.erase(std::ranges::unique(components).begin(), components.end());
  for (const std::uint32_t component : components) {
    const ComponentType* type = first.model().find_component(component);
    if (type == nullptr || second.model().find_component(component) == nullptr) continue;
    const std::optional<RowRef> first_row = first.find_in_slot(*first_slot, component);
    const std::optional<RowRef> second_row = second.find_in_slot(*second_slot, component);
    if (!first_row || !second_row) return only_one_has(first_row.has_value(), entity, type->name);
    if (may_be_stale(sides.first, entity, component) || may_be_stale(sides.second, entity, component)) continue;
    if (std::optional<Difference> found = compare_rows(*first_row, *second_row, sides)) return found;
  }
  return std::nullopt;
}

std::optional<Difference> TickComparer::compare_rows(RowRef first, RowRef second, Sides sides) const {
  const std::uint64_t entity = sides.first.scenery.replica().info(first).entity;
  const ComponentType& type = sides.first.scenery.replica().type(first);
  const ComponentType& other_type = sides.second.scenery.replica().type(second);
  const RowView value = sides.first.scenery.replica().view(first);
  const RowView other_value = sides.second.scenery.replica().view(second);
  if (!has_one_schema_ || !std::ranges::equal(value.columns, other_value.columns) ||
      !std::ranges::equal(value.blobs, other_value.blobs)) {
    const std::string bytes = encode_row(type, value);
    const std::string other_bytes = encode_row(other_type, other_value);
    auto mismatch = values_.compare({*type.message, bytes}, {*other_type.message, other_bytes});
    // Two NaNs read the same.
    if (!mismatch && has_one_schema_) mismatch = {"(bytes)", printable(bytes), printable(other_bytes)};
    if (mismatch) return in_field(entity, type.name, std::move(mismatch));
  }
  if (sides.first.server == nullptr || sides.second.server == nullptr) return std::nullopt;
  const auto is_servers = [](const Side& side, RowRef row) {
    return side.scenery.replica().info(row).writer == PeerId::Server;
  };
  if (is_servers(sides.first, first) && is_servers(sides.second, second)) return std::nullopt;
  Difference writers{0, entity, type.name, "(writer)", writer_of(sides.first, first), writer_of(sides.second, second)};
  return writers.first != writers.second ? std::optional(writers) : std::nullopt;
}

std::optional<Difference> TickComparer::compare_events(Sides sides) const {
  const std::vector<int> first = shared_events(sides.first, sides.second);
  const std::vector<int> second = shared_events(sides.second, sides.first);
  const auto& events = sides.first.scenery.tick().events();
  const auto& others = sides.second.scenery.tick().events();
  for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
    if (index >= first.size() || index >= second.size() ||
        key_of(events[first[index]]) != key_of(others[second[index]])) {
      const bool is_first = first.size() >= second.size();
      const wire::Event& event = is_first ? events[first[index]] : others[second[index]];
      return only_one_has(is_first, event.entity(), type_in(sides.first, event).name);
    }
    const wire::Event& event = events[first[index]];
    const wire::Event& other = others[second[index]];
    const EventType& type = type_in(sides.first, event);
    auto mismatch =
        values_.compare({*type.payload, event.payload()}, {*type_in(sides.second, other).payload, other.payload()});
    if (mismatch) return in_field(event.entity(), type.name, std::move(mismatch));
  }
  return std::nullopt;
}

std::optional<Difference> TickComparer::compare_calls(Sides sides) const {
  const auto first = shared_calls(sides.first, sides.second);
  const auto second = shared_calls(sides.second, sides.first);
  for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
    if (index >= first.size() || index >= second.size() || key_of(*first[index]) != key_of(*second[index])) {
      const bool is_first = first.size() >= second.size();
      const capture::Call& call = *(is_first ? first : second)[index];
      Difference missing = only_one_has(is_first, call.entity(), type_in(sides.first, call).name);
      missing.field = "(request)";
      return missing;
    }
    const capture::Call& call = *first[index];
    const CommandType& type = type_in(sides.first, call);
    auto mismatch = values_.compare({*type.request, call.payload()},
                                    {*type_in(sides.second, call).request, second[index]->payload()});
    if (!mismatch) continue;
    mismatch->field.insert(0, "(request).");
    return in_field(call.entity(), type.name, std::move(mismatch));
  }
  return std::nullopt;
}

std::optional<Difference> TickComparer::compare_answers(Sides sides) const {
  const auto first = shared_answers(sides.first, sides.second);
  const auto second = shared_answers(sides.second, sides.first);

  const auto status = [](const capture::Answer& answer) {
    const auto value = static_cast<CommandStatus>(answer.status());
    return std::string(to_string(value)) +
           (value == CommandStatus::Success ? "" : " (" + printable(answer.payload()) + ")");
  };
  for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
    if (index >= first.size() || index >= second.size() || key_of(first[index]->call) != key_of(second[index]->call)) {
      const bool is_first = first.size() >= second.size();
      const auto& [call, answer] = *(is_first ? first : second)[index];
      return Difference{0,
                        call.entity(),
                        type_in(sides.first, call).name,
                        "(status)",
                        is_first ? status(answer) : "unanswered",
                        is_first ? "unanswered" : status(answer)};
    }
    const auto& [call, answer] = *first[index];
    const capture::Answer& other = second[index]->answer;
    const CommandType& type = type_in(sides.first, call);
    if (answer.status() != other.status())
      return Difference{0, call.entity(), type.name, "(status)", status(answer), status(other)};
    if (static_cast<CommandStatus>(answer.status()) != CommandStatus::Success) continue;
    auto mismatch =
        values_.compare({*type.response, answer.payload()}, {*type_in(sides.second, call).response, other.payload()});
    if (mismatch) return in_field(call.entity(), type.name, std::move(mismatch));
  }
  return std::nullopt;
}

}  // namespace detail
}  // namespace mayfly
