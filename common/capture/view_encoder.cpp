#include "view_encoder.h"

#include "records.h"

namespace mayfly::detail {

ViewEncoder::ViewEncoder(RecordedServer& server, const capture::ClientTick& news)
    : server_(server),
      replica_(server.replica()->rows()),
      client_tick_(news),
      was_synchronized_(server.find(news.client()) != nullptr && server.find(news.client())->synchronized),
      encoder_(replica_) {}

Result<> ViewEncoder::encode(const ChangeSet& changes) {
  if (client_tick_.sees_all()) {
    for (const ChangeSet::AddedEntity& entity : changes.added_entities) encoder_.add_entity(entity.id);
  }
  for (const ChangeSet::TableDelta* delta : changes.tables) add_table(*delta);
  if (!add_view_changes()) return malformed_tick();

  const std::set<std::uint64_t> departed(client_tick_.departed().begin(), client_tick_.departed().end());
  for (const RowRef row : changed_) {
    const Pair pair = pair_of(row);
    if (removed_rows_.contains(pair) || departed.contains(pair.first)) continue;
    encoder_.refresh_row(row, row.place, /*with_blobs=*/true);
  }
  tick_ = encoder_.finish();
  wire::Tick rest;
  if (!add_messages(rest) || !rest.AppendToString(&tick_)) return malformed_tick();
  return {};
}

void ViewEncoder::add_table(const ChangeSet::TableDelta& delta) {
  delta.updated.each_row([this](RowRef row, Leaves /*leaves*/) {
    if (had(row)) changed_.push_back(row);
  });
  for (const std::uint32_t place : delta.removed) {
    const RowRef row{delta.table, place};
    if (!had(row)) continue;
    encoder_.refresh_row(row, place, /*with_blobs=*/true);
    encoder_.remove_row(row, place);
    removed_rows_.insert(pair_of(row));
  }
  if (!client_tick_.sees_all()) return;
  for (const std::uint32_t place : delta.added) encoder_.add_row({delta.table, place}, place);
}

bool ViewEncoder::had(RowRef row) const {
  const RecordedServer::Client* client = server_.find(client_tick_.client());
  return client != nullptr && client->has(replica_.info(row).entity, replica_.type(row).id);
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
    return row.has_value();
  };
  return each_pair(client_tick_.hidden(), hide) && each_pair(client_tick_.shown(), show);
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

std::string encode_view(Replica& replica, const RecordedServer::Client& client) {
  TickEncoder encoder(replica);
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const EntityRecord& record = replica.record(slot);
    if (record.id == 0 || (!client.sees_all && !client.view.contains(record.id))) continue;
    encoder.add_entity(record.id);
    for (const RowRef row : record.rows) {
      if (client.has(record.id, replica.type(row).id)) encoder.add_row(row, row.place);
    }
  }
  return encoder.finish();
}

}  // namespace mayfly::detail
