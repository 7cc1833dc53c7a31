#include "client_replica.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "identity.h"
#include "replica_diff.h"
#include "tick_encoder.h"
#include "wire_enums.h"

namespace mayfly::detail {
namespace {

/// Returns true if any were removed.
bool remove_overdue_requests(wire::Tick& tick, std::uint64_t now_ms) {
  auto& requests = *tick.mutable_requests();
  const auto overdue = std::remove_if(requests.begin(), requests.end(), [now_ms](const wire::Request& request) {
    return request.deadline_ms() != 0 && request.deadline_ms() <= now_ms;
  });
  if (overdue == requests.end()) return false;
  requests.erase(overdue, requests.end());
  return true;
}

void remove_unknown_entities(wire::Tick& tick, const Replica& replica) {
  const auto is_unknown = [&replica](std::uint64_t entity) { return !replica.entities().contains(entity); };
  for (auto* list :
       {tick.mutable_deleted_entities(), tick.mutable_unloaded_entities(), tick.mutable_departed_entities()})
    list->erase(std::remove_if(list->begin(), list->end(), is_unknown), list->end());
}

}  // namespace

ClientReplica::ClientReplica(std::shared_ptr<const SchemaModel> model, PendingRequests& requests,
                             const ReplicaOptions& options)
    : options_(options), requests_(requests), rows_(std::move(model)) {
  budget_.set_limit(options.max_world_bytes);
}

ArrivedTicks ClientReplica::take_arrivals() {
  arrivals_.newest = newest_tick_;
  return std::exchange(arrivals_, {});
}

Result<> ClientReplica::apply(std::string_view tick, const ChangeHandler& handle, std::uint64_t now_ms) {
  if (parser_.is_bloated()) shrink();
  if (Result<> parsed = options_.keeps_rows ? parser_.parse(tick) : parser_.parse_without_rows(tick); !parsed)
    return parsed;
  wire::Tick& message = parser_.tick();
  if (message.number() <= (message.from_datagram() ? 0 : tick_)) return malformed_tick();

  // The message itself is edited, so that a capture holds only what the game saw.
  const bool was_overtaken = options_.is_live && lane_.remove_overtaken(message);
  const bool was_overdue = remove_overdue_requests(message, now_ms);
  unedited_ = was_overtaken || was_overdue ? std::nullopt : std::optional(tick);

  begin(message.number(), message.from_datagram());
  const bool is_valid = decode(message);
  if (is_valid && options_.is_live) lane_.note(message);
  Result<> applied = finish(is_valid, handle);
  if (!applied || !options_.is_live) return applied;
  // The lists have just held the whole initial state, and later ticks are much smaller.
  if (message.synchronized()) shrink();
  return {};
}

Result<> ClientReplica::apply_datagram(std::string_view datagram, const ChangeHandler& handle) {
  unedited_.reset();
  begin(tick_of_datagram(datagram), /*from_datagram=*/true);
  if (!lane_.decode(datagram, tick_)) return Error{ErrorCode::Malformed, "the server sent a malformed datagram"};
  // A compact float may take one byte, and a double takes eight.
  return finish(budget_.admits_bytes(8 * datagram.size()), handle);
}

Result<> ClientReplica::seek(ClientReplica& goal, std::uint64_t tick, const ChangeHandler& handle) {
  begin(tick, /*from_datagram=*/false);
  newest_tick_ = tick;
  arrivals_ = {.is_seek = true};
  remove_what_goal_lacks(builder_, goal.rows_);
  held_rows_.lose_removed_rows(builder_.changes());
  if (Result<> removed = finish(/*is_valid=*/true, handle); !removed) return removed;

  builder_.changes().synchronized = !std::exchange(synchronized_, goal.synchronized_) && synchronized_;
  return finish(copy_from_goal(builder_, held_rows_, goal.rows_, goal.held_rows_), handle);
}

Result<> ClientReplica::load(std::string_view world, bool synchronized) {
  if (Result<> parsed = parser_.parse(world); !parsed) return parsed;
  synchronized_ = synchronized;
  Result<> loaded = finish(decoder_.decode(parser_.tick()), nullptr);
  shrink();
  return loaded;
}

std::string ClientReplica::encode_changes() {
  if (unedited_) return std::string(*unedited_);
  const ChangeSet& changes = builder_.changes();
  if (changes.message == &parser_.tick()) return changes.message->SerializeAsString();

  TickEncoder encoder(rows_);
  for (const RowRef row : lane_.taken_rows()) encoder.refresh_row(row, row.place, /*with_blobs=*/true);
  const std::string bytes = encoder.finish();
  wire::Tick header;
  header.set_number(changes.tick);
  header.set_from_datagram(true);
  return header.SerializeAsString() + bytes;
}

void ClientReplica::begin(std::uint64_t tick, bool from_datagram) {
  if (!from_datagram) tick_ = tick;
  if (arrivals_.first == 0 && tick > newest_tick_) arrivals_.first = tick;
  newest_tick_ = std::max(newest_tick_, tick);
  builder_.changes().tick = tick;
  builder_.changes().from_datagram = from_datagram;
}

bool ClientReplica::decode(const wire::Tick& tick) {
  ChangeSet& changes = builder_.changes();
  changes.message = &tick;
  if (options_.keeps_rows && !decoder_.decode(tick)) return false;
  held_rows_.lose_removed_rows(changes);
  for (const wire::AuthorityChange& change : tick.authority_changes()) {
    if (!options_.keeps_rows && !add_placeholder_row(change)) return false;
    if (!held_rows_.change_authority(change, changes)) return false;
  }
  if (!options_.keeps_rows) {
    remove_unknown_entities(parser_.tick(), rows_);
    if (!decoder_.decode(tick)) return false;
  }
  return held_rows_.acknowledge(tick, changes) && decode_messages(tick);
}

// HeldRows tracks authority by row, so a replica without rows adds an empty row for each grant.
bool ClientReplica::add_placeholder_row(const wire::AuthorityChange& change) {
  if (static_cast<Authority>(change.state()) != Authority::Authoritative) return true;
  if (const std::optional<RowRef> row = rows_.find(change.entity(), change.component())) {
    // If the row is still held, the component was removed and added again, which this replica does not see.
    held_rows_.lose(*row);
    return true;
  }
  const ComponentType* type = rows_.model().find_component(change.component());
  if (type == nullptr) return false;
  const Table& table = rows_.table(type->index);
  RowRef row{type->index, table.row_count()};
  while (table.occupied(row.place)) ++row.place;
  if (!budget_.admits_entities(1) || !budget_.admits_places(table, row.place + 1)) return false;
  std::ignore = rows_.add_entity(change.entity());
  return rows_.add_row(change.entity(), row);
}

bool ClientReplica::decode_messages(const wire::Tick& tick) {
  ChangeSet& changes = builder_.changes();
  for (const wire::Event& event : tick.events()) {
    if (!rows_.entities().contains(event.entity())) return false;
  }
  for (const wire::Request& request : tick.requests()) {
    if (request.component() == 0) return false;
  }
  for (const wire::Response& response : tick.responses()) {
    if (!is_wire_status(response.status())) return false;
    const auto status = static_cast<CommandStatus>(response.status());
    if (const auto result = requests_.finish(response.id(), status, response.payload()))
      changes.responses.push_back(*result);
  }
  for (const wire::Identity& identity : tick.identity()) changes.identity = from_wire(identity);
  changes.synchronized = tick.synchronized();
  synchronized_ = synchronized_ || tick.synchronized();
  return true;
}

Result<> ClientReplica::finish(bool is_valid, const ChangeHandler& handle) {
  Result<> handled;
  if (!is_valid) {
    handled = malformed_tick();
  } else if (handle) {
    handled = handle(builder_.changes());
  }
  if (budget_.is_exceeded()) return budget_.error();
  if (!handled) return handled;
  held_rows_.lose_removed_entities(builder_.changes());
  builder_.finish();
  parser_.finish();
  return {};
}

void ClientReplica::shrink() {
  parser_.shrink();
  builder_.shrink();
}

std::string encode_world(Replica& replica) {
  TickEncoder encoder(replica);
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    if (replica.record(slot).id != 0) encoder.add_entity(replica.record(slot).id);
  }
  for (const Table& table : replica.tables()) {
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      if (table.occupied(place)) encoder.add_row({table.type().index, place}, place);
    }
  }
  return encoder.finish();
}

}  // namespace mayfly::detail
