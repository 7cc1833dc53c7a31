#include "tick_comparer.h"

#include <algorithm>
#include <string>

#include "base/printable.h"
#include "schema/row_codec.h"
#include "server_comparer.h"

namespace mayfly::detail {
namespace {

using Side = TickComparer::Side;

bool may_be_stale(const Side& side, std::uint64_t entity, std::uint32_t component) {
  return side.is_owed && !std::ranges::binary_search(side.digest.touches(), TickDigest::Touch{entity, component});
}

std::string writer_of(const Side& side, RowRef row) {
  const auto writer = static_cast<std::uint64_t>(side.replica.rows().info(row).writer);
  return printable(side.server->identity_of(writer).name());
}

}  // namespace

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
  if (!found && are_servers) found = compare_servers(first, second, values_);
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
    for (const auto& [entity, slot] : side->replica.rows().entities().items()) entities.push_back(entity);
  }
  has_compared_ = true;

  if (sides.first.is_owed || sides.second.is_owed) {
    for (const std::uint64_t entity : entities) {
      sides.first.replica.rows().entities().contains(entity) ? void(deferred_entities_.insert(entity))
                                                             : void(deferred_entities_.erase(entity));
    }
  } else {
    entities.insert(entities.end(), deferred_entities_.begin(), deferred_entities_.end());
    deferred_entities_.clear();
  }
  std::ranges::sort(entities);
  entities.erase(std::ranges::unique(entities).begin(), entities.end());
  return entities;
}

std::optional<Difference> TickComparer::compare_entity(std::uint64_t entity, Sides sides) const {
  const Replica& first = sides.first.replica.rows();
  const Replica& second = sides.second.replica.rows();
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
  const std::uint64_t entity = sides.first.replica.rows().info(first).entity;
  const ComponentType& type = sides.first.replica.rows().type(first);
  const ComponentType& other_type = sides.second.replica.rows().type(second);
  const RowView value = sides.first.replica.rows().view(first);
  const RowView other_value = sides.second.replica.rows().view(second);
  if (!has_one_schema_ || !std::ranges::equal(value.columns, other_value.columns) ||
      !std::ranges::equal(value.blobs, other_value.blobs)) {
    const std::string bytes = encode_row(type, value);
    const std::string other_bytes = encode_row(other_type, other_value);
    auto mismatch = values_.compare({*type.message, bytes}, {*other_type.message, other_bytes});
    // The bytes differ although the text is equal, as with two different NaNs.
    if (!mismatch && has_one_schema_) mismatch = {"(bytes)", printable(bytes), printable(other_bytes)};
    if (mismatch) return in_field(entity, type.name, std::move(mismatch));
  }
  if (sides.first.server == nullptr || sides.second.server == nullptr) return std::nullopt;
  const auto is_servers = [](const Side& side, RowRef row) {
    return side.replica.rows().info(row).writer == PeerId::Server;
  };
  if (is_servers(sides.first, first) && is_servers(sides.second, second)) return std::nullopt;
  Difference writers{0, entity, type.name, "(writer)", writer_of(sides.first, first), writer_of(sides.second, second)};
  return writers.first != writers.second ? std::optional(writers) : std::nullopt;
}

std::optional<Difference> TickComparer::compare_events(Sides sides) const {
  const auto events_of = [](const Side& side, const Side& other) {
    std::vector<const wire::Event*> events;
    for (const int index : shared_events(side, other)) events.push_back(&side.replica.message().events(index));
    return events;
  };
  const auto missing = [&](bool is_first, const wire::Event& event) {
    return only_one_has(is_first, event.entity(), type_in(sides.first, event).name);
  };
  const auto compare = [&](const wire::Event& event, const wire::Event& other) {
    const EventType& type = type_in(sides.first, event);
    return in_field(
        event.entity(), type.name,
        values_.compare({*type.payload, event.payload()}, {*type_in(sides.second, other).payload, other.payload()}));
  };
  return compare_lists(events_of(sides.first, sides.second), events_of(sides.second, sides.first), missing, compare);
}

}  // namespace mayfly::detail
