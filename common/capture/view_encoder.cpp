#include "view_encoder.h"

#include <algorithm>
#include <bit>

#include "records.h"

namespace mayfly::detail {

ViewEncoder::ViewEncoder(RecordedServer& server, const capture::ClientTick& news)
    : server_(server),
      replica_(server.replica()->rows()),
      client_tick_(news),
      was_synchronized_(server.find(news.client()) != nullptr && server.find(news.client())->synchronized),
      encoder_(replica_) {}

Result<> ViewEncoder::encode(const ChangeSet& changes) {
  if (!read_row_states()) return malformed_tick();
  if (client_tick_.sees_all()) {
    for (const ChangeSet::AddedEntity& entity : changes.added_entities) encoder_.add_entity(entity.id);
    add_writers_intervals();
  }
  for (const ChangeSet::TableDelta* delta : changes.tables) add_table(*delta);
  if (!add_view_changes() || !add_timing()) return malformed_tick();
  add_updates();
  tick_ = encoder_.finish();
  wire::Tick rest;
  if (!add_messages(rest) || !rest.AppendToString(&tick_)) return malformed_tick();
  return {};
}

bool ViewEncoder::read_row_states() {
  const RecordedServer::Client* client = server_.find(client_tick_.client());
  if (client == nullptr) return false;
  view_ = &client->view;
  departed_.insert(client_tick_.departed().begin(), client_tick_.departed().end());
  const auto insert_in = [](std::set<RowKey>& rows) {
    return [&rows](std::uint64_t entity, std::uint32_t component, auto... /*tick*/) {
      rows.emplace(entity, component);
      return true;
    };
  };
  return each_triple(client_tick_.outdated(), insert_in(newly_outdated_)) &&
         each_pair(client_tick_.caught_up(), insert_in(caught_up_));
}

void ViewEncoder::add_table(const ChangeSet::TableDelta& delta) {
  delta.updated.each_row([this](RowRef row, Leaves /*leaves*/) {
    if (had(row) && !is_held_back(row)) changed_.push_back(row);
  });
  for (const std::uint32_t place : delta.removed) {
    const RowRef row{delta.table, place};
    if (!had(row) || departed_.contains(replica_.info(row).entity)) continue;
    if (!is_held_back(row)) encoder_.refresh_row(row, place, /*with_blobs=*/true);
    encoder_.remove_row(row, place);
    removed_rows_.insert(key_of(row));
  }
  if (!client_tick_.sees_all()) return;
  for (const std::uint32_t place : delta.added) encoder_.add_row({delta.table, place}, place);
}

bool ViewEncoder::had(RowRef row) const { return view_->has(replica_.info(row).entity, replica_.type(row).id); }

bool ViewEncoder::is_held_back(RowRef row) const {
  const RowKey key = key_of(row);
  return newly_outdated_.contains(key) || (view_->state_of(key).outdated && !caught_up_.contains(key));
}

std::optional<RowRef> ViewEncoder::find_remaining(std::uint64_t entity, std::uint32_t component) const {
  if (departed_.contains(entity) || removed_rows_.contains({entity, component})) return std::nullopt;
  return replica_.find(entity, component);
}

bool ViewEncoder::add_view_changes() {
  const wire::Tick& world = server_.replica()->message();
  for (const std::uint64_t entity : client_tick_.entered()) encoder_.add_entity(entity);
  for (const std::uint64_t entity : client_tick_.sees_all() ? world.departed_entities() : client_tick_.departed())
    encoder_.depart_entity(entity);
  const std::set<std::uint64_t> unloaded(world.unloaded_entities().begin(), world.unloaded_entities().end());
  for (const std::uint64_t entity : client_tick_.sees_all() ? world.deleted_entities() : client_tick_.deleted()) {
    encoder_.delete_entity(entity, unloaded.contains(entity) ? RemovalReason::Unloaded : RemovalReason::Deleted);
  }
  const auto hide = [&](std::uint64_t entity, std::uint32_t component) {
    if (!removed_rows_.emplace(entity, component).second) return true;
    const std::optional<RowRef> row = replica_.find(entity, component);
    if (row) encoder_.remove_row(*row, row->place);
    return row.has_value();
  };
  const auto show = [&](std::uint64_t entity, std::uint32_t component) {
    const std::optional<RowRef> row = replica_.find(entity, component);
    if (row) encoder_.add_row(*row, row->place);
    shown_rows_.emplace(entity, component);
    return row.has_value();
  };
  return each_pair(client_tick_.hidden(), hide) && each_pair(client_tick_.shown(), show);
}

void ViewEncoder::add_updates() {
  // A row that is caught up may also have changed, and must be sent only once.
  std::erase_if(changed_, [this](RowRef row) {
    const RowKey key = key_of(row);
    return caught_up_.contains(key) || removed_rows_.contains(key) || departed_.contains(key.first);
  });
  for (const auto& [entity, component] : caught_up_) {
    if (const std::optional<RowRef> row = find_remaining(entity, component)) changed_.push_back(*row);
  }
  for (const RowRef row : changed_) encoder_.refresh_row(row, row.place, /*with_blobs=*/true);
}

bool ViewEncoder::add_timing() {
  const auto set_interval = [this](std::uint64_t entity, std::uint32_t component, std::uint64_t interval) {
    const bool is_new = shown_rows_.contains({entity, component});
    if (const std::optional<RowRef> row = is_new ? replica_.find(entity, component) : find_remaining(entity, component))
      encoder_.set_interval(row->table, row->place, RowInterval::from_wire(static_cast<std::uint32_t>(interval)));
    return true;
  };
  const auto set_longest_step = [this](std::uint64_t entity, std::uint32_t component, std::uint64_t bits) {
    if (const std::optional<RowRef> row = find_remaining(entity, component))
      encoder_.set_longest_step(row->table, row->place, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    return true;
  };
  return each_triple(client_tick_.intervals(), set_interval) &&
         each_triple(client_tick_.longest_steps(), set_longest_step);
}

void ViewEncoder::add_writers_intervals() {
  for (const wire::ComponentChanges& changes : server_.replica()->message().components()) {
    const std::uint32_t table = replica_.model().find_component(changes.component())->index;
    for (int index = 0; index + 1 < changes.intervals_size(); index += 2)
      encoder_.set_interval(table, changes.intervals(index), RowInterval::from_wire(changes.intervals(index + 1)));
  }
}

bool ViewEncoder::add_messages(wire::Tick& rest) const {
  const wire::Tick& world = server_.replica()->message();
  rest.set_number(world.number());
  rest.set_synchronized(client_tick_.synchronized() && !was_synchronized_);
  *rest.mutable_identity() = client_tick_.identity();
  if (client_tick_.all_events()) *rest.mutable_events() = world.events();
  for (const std::uint32_t event : client_tick_.events()) {
    if (event >= static_cast<std::uint32_t>(world.events_size())) return false;
    *rest.add_events() = world.events(static_cast<int>(event));
  }
  return true;
}

std::string encode_view(Replica& replica, const RecordedView& view) {
  TickEncoder encoder(replica);
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const EntityRecord& record = replica.record(slot);
    if (record.id == 0 || !view.sees(record.id)) continue;
    encoder.add_entity(record.id);
    for (const RowRef row : record.rows) {
      if (!view.has(record.id, replica.type(row).id)) continue;
      const RecordedView::RowState& state = view.state_of({record.id, replica.type(row).id});
      encoder.add_row(row, row.place, state.outdated ? state.outdated->row.view() : replica.view(row));
      if (state.interval) encoder.set_interval(row.table, row.place, *state.interval);
    }
  }
  return encoder.finish();
}

}  // namespace mayfly::detail
