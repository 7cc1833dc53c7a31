#include "mirror.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "protocol/entry_count.h"
#include "protocol/identity.h"
#include "protocol/morph.h"
#include "protocol/parse_message.h"
#include "protocol/wire_enums.h"

namespace mayfly::detail {

Mirror::Mirror(std::shared_ptr<const SchemaModel> model, World& world, Source source, const Limits& limits)
    : world_(world),
      source_(source),
      replicator_(WorldAccess::replicator(world)),
      projection_(replicator_.projection()),
      replica_(std::move(model)),
      decoder_(replica_, *this),
      typed_budget_(limits.own_model, replica_, decoder_.budget()),
      held_rows_(replica_),
      max_list_entries_(limits.list_entries) {
  decoder_.budget().set_limit(limits.world_bytes);
  projection_.bind(replica_, /*is_source=*/false);
}

// A reused message keeps the largest that each of its parts has ever been, and a server could grow each in turn.
void Mirror::renew_tick_if_bloated(std::size_t tick_bytes) {
  int inner_entries = 0;
  for (const wire::ComponentChanges& changes : tick_.components())
    inner_entries += changes.blob_changes_size() + changes.refreshed_size() + changes.added_size();
  for (const wire::Request& request : tick_.requests()) inner_entries += request.caller().attributes_size();
  for (const wire::Identity& identity : tick_.identity()) inner_entries += identity.attributes_size();
  tick_growth_ += sizeof(std::uint64_t) * tick_bytes + parsed_entry_bytes * static_cast<std::size_t>(inner_entries);
  if (tick_growth_ <= decoder_.budget().limit() / 8) return;
  wire::Tick().Swap(&tick_);
  tick_growth_ = 0;
}

Error Mirror::too_large() {
  return {ErrorCode::LimitExceeded, "the world would take over " + std::to_string(decoder_.budget().limit()) +
                                        " bytes, which is this client's max_world_bytes"};
}

Result<> Mirror::parse(std::string_view tick) {
  renew_tick_if_bloated(tick.size());
  // A small one is not worth the count, since it could take only a sixteenth of the limit.
  if (MemoryBudget& budget = decoder_.budget(); tick.size() > budget.limit() / (8 * parsed_entry_bytes)) {
    tick_reservation_ = tick.size() + parsed_tick_size(tick);
    if (!budget.reserve(tick_reservation_)) return too_large();
  }
  const auto command_of = [this](std::uint64_t id) -> const CommandType* {
    const auto call = replicator_.calls().pending().find(RequestId{id});
    if (call == replicator_.calls().pending().end()) return nullptr;
    return replica_.model().find_command(call->second.target.component, call->second.target.command);
  };
  const bool is_counted = tick.size() > max_list_entries_;
  EntryCount entries;
  if (is_counted) entries.add_tick(tick);
  if (entries.total() <= max_list_entries_) {
    if (!parse_message(tick, tick_) || tick_.number() <= (tick_.from_datagram() ? 0 : tick_number_)) return malformed();
    if (is_counted) entries.add_values(tick_, replica_.model(), command_of);
  }
  if (entries.total() <= max_list_entries_) return {};
  return Error{ErrorCode::LimitExceeded, "a tick has " + std::to_string(entries.total()) +
                                             " list entries, over the limit of " + std::to_string(max_list_entries_)};
}

Result<> Mirror::apply(std::string_view tick, std::uint64_t now_ms) {
  if (Result<> parsed = parse(tick); !parsed) return parsed;
  bool was_edited = source_ == Source::Server && lane_.remove_overtaken(tick_);
  // From the tick itself, so that a capture has only those that systems saw.
  auto& requests = *tick_.mutable_requests();
  const auto overdue = std::remove_if(requests.begin(), requests.end(), [now_ms](const wire::Request& request) {
    return request.deadline_ms() != 0 && request.deadline_ms() <= now_ms;
  });
  was_edited = was_edited || overdue != requests.end();
  requests.erase(overdue, requests.end());
  applied_ = {tick_.number(), tick_.from_datagram(), was_edited ? &tick_ : nullptr};
  return apply_parsed();
}

Result<> Mirror::apply_datagram(std::string_view datagram) {
  if (!lane_.open(datagram, tick_number_, tick_))
    return Error{ErrorCode::Malformed, "the server sent a malformed datagram"};
  applied_ = {tick_.number(), true, &tick_};
  return apply_parsed();
}

Result<> Mirror::apply_parsed() {
  if (!tick_.from_datagram()) tick_number_ = tick_.number();
  if (arrivals_.first == 0 && tick_.number() > newest_tick_) arrivals_.first = tick_.number();
  newest_tick_ = std::max(newest_tick_, tick_.number());
  projection_.set_tick(tick_.number());
  // No further than is sure to be cheap, since the count has yet to be checked.
  projection_.reserve_entities(
      std::min(static_cast<std::size_t>(tick_.added_entities_size()), decoder_.budget().limit() / 2048));

  const bool applied = decoder_.apply_changes(tick_) && held_rows_.follow(tick_, *this) && deliver_messages() &&
                       decoder_.apply_entity_removals(tick_);
  if (decoder_.budget().is_exceeded()) return too_large();
  decoder_.budget().release(std::exchange(tick_reservation_, 0));
  if (!applied) return malformed();
  projection_.set_tick(tick_number_);
  if (source_ == Source::Server) lane_.note(tick_);
  update_connection();
  return {};
}

Arrivals Mirror::take_arrivals() {
  typed_budget_.begin_frame();
  arrivals_.newest = newest_tick_;
  return std::exchange(arrivals_, {});
}

void Mirror::update_connection() {
  for (const wire::Identity& identity : tick_.identity()) {
    world_.write<Connection>(world_.connection()).identity = from_wire(identity);
  }
  if (!tick_.synchronized()) return;
  synchronized_ = true;
  replicator_.post(world_.connection(), Synchronized{});
  // A reused message keeps its memory, and this one has carried the whole world.
  if (applied_.tick == nullptr) wire::Tick().Swap(&tick_);
}

std::string_view Mirror::take_frame() {
  Outbox& outbox = replicator_.outbox();
  replicator_.find_kept_writes([this](RowRef row) { return held_rows_.find(row)->sent.view(); });
  replicator_.collect([&](RowRef row, std::uint32_t group, const void* /*value*/) {
    replicator_.compare_or_revert(row, held_rows_.find(row)->sent.view(), change_, group);
    held_rows_.write(row, change_, group, outbox.frame);
  });
  if (outbox.empty()) return {};
  std::ignore = outbox.frame.SerializeToString(&frame_);
  held_rows_.remember(outbox.frame, frame_);
  outbox.frame.Clear();
  return frame_;
}

void Mirror::clear_world() {
  // In the order of their ids, since the order of a hash table differs between platforms.
  std::vector<std::uint64_t> entities;
  for (const auto& [entity, slot] : replica_.entities()) entities.push_back(entity);
  std::ranges::sort(entities);
  for (const std::uint64_t entity : entities) {
    projection_.remove_entity(entity, replica_.rows_of(entity), RemovalReason::Disconnected);
  }
}

bool Mirror::undo_writes() {
  bool undone = true;
  replicator_.collect([&](RowRef row, std::uint32_t /*group*/, const void* /*value*/) {
    undone = projection_.overwrite(row, held_rows_.find(row)->sent.view()) && undone;
  });
  return undone;
}

bool Mirror::repeat_frame(std::string_view frame) {
  wire::PeerFrame recorded;
  if (!parse_message(frame, recorded) || !held_rows_.repeat(recorded, frame)) return false;
  for (const wire::Release& release : recorded.releases()) {
    const std::optional<RowRef> row = replica_.find(release.entity(), release.component());
    if (row) projection_.set_authority(*row, Authority::NotAuthoritative);
  }
  return std::ranges::all_of(recorded.writes(), [this](const wire::Write& write) {
    const RowRef row = *replica_.find(write.entity(), write.component());
    return projection_.overwrite(row, held_rows_.find(row)->sent.view());
  });
}

bool Mirror::jump(Replica& goal, const HeldRows& goals_held_rows, std::uint64_t tick, bool synchronized) {
  projection_.set_tick(newest_tick_ = tick_number_ = tick);
  arrivals_ = {.is_seek = true};
  if (!morph(replica_, goal, *this) || !held_rows_.restore(goals_held_rows.state())) return false;
  for (const Table& table : replica_.tables()) {
    for (RowRef row{table.type().index, 0}; row.place < table.place_count(); ++row.place) {
      if (!table.occupied(row.place)) continue;
      const HeldRows::Held* held = held_rows_.find(row);
      if (!typed_budget_.admits_row(row)) return false;
      if (!projection_.converge(row, held != nullptr ? held->sent.view() : replica_.view(row))) return false;
      projection_.set_authority(row, held != nullptr ? held->authority : Authority::NotAuthoritative);
    }
  }
  if (!std::exchange(synchronized_, synchronized) && synchronized)
    replicator_.post(world_.connection(), Synchronized{});
  return true;
}

void Mirror::entity_added(std::uint64_t entity) {
  typed_budget_.note_added_entity();
  projection_.add_entity(entity);
}

bool Mirror::row_added(RowRef row) {
  if (typed_budget_.admits_row(row)) return projection_.add_row(row);
  // The projection is later asked to remove all that the replica has.
  replica_.detach_row(row);
  replica_.vacate(row);
  return false;
}

bool Mirror::row_changed(RowRef row, Leaves leaves) {
  if (!typed_budget_.admits_update(row, leaves)) return false;
  // A writer's own changes come back only to keep its chain whole.
  return replica_.info(row).writer == HeldRows::this_client || projection_.update_row(row, replica_.view(row), leaves);
}

bool Mirror::took_batch(const RowBatch& batch) {
  if (held_rows_.holds_any({batch.table, batch.places.front()}, {batch.table, batch.places.back()})) return false;
  // Each row is then refused by itself.
  if (!typed_budget_.admits_updates(batch)) return false;
  projection_.update_rows(batch);
  return true;
}

void Mirror::row_removed(RowRef row) {
  typed_budget_.note_removed_row(row);
  projection_.remove_row(row);
}

void Mirror::entity_removed(std::uint64_t entity, std::span<const RowRef> rows, RemovalReason reason) {
  typed_budget_.note_removed_entity(rows);
  projection_.remove_entity(entity, rows, reason);
}

bool Mirror::corrected(RowRef row, RowView values) {
  return typed_budget_.admits_held_copy(row) && projection_.converge(row, values);
}

bool Mirror::authority_changed(RowRef row, Authority authority) {
  if (!typed_budget_.admits_authority_change()) return false;
  if (authority == Authority::Authoritative && !typed_budget_.admits_held_copy(row)) return false;
  if (authority == Authority::NotAuthoritative && !projection_.reset_to_replica(row)) return false;
  // A replay acknowledges a handover when the recorded client did.
  source_ == Source::Capture ? projection_.set_authority(row, authority)
                             : replicator_.receive_authority(row, authority);
  return true;
}

bool Mirror::admits(const wire::Response& response) {
  const auto call = replicator_.calls().pending().find(RequestId{response.id()});
  if (call == replicator_.calls().pending().end()) return true;
  return typed_budget_.admits_response(call->second.target.component, call->second.target.command, response.payload());
}

bool Mirror::deliver_messages() {
  for (const wire::Event& event : tick_.events()) {
    if (!replica_.entities().contains(event.entity()) || !typed_budget_.admits_event(event)) return false;
    if (!replicator_.receive_event(event)) return false;
  }
  for (const wire::Request& request : tick_.requests()) {
    if (request.component() == 0 || !typed_budget_.admits_request(request)) return false;
    replicator_.receive_request(request, std::make_shared<Identity>(from_wire(request.caller())), {});
  }
  for (const wire::Response& response : tick_.responses()) {
    if (!is_wire_status(response.status()) || !admits(response)) return false;
    replicator_.calls().resolve(RequestId{response.id()}, static_cast<CommandStatus>(response.status()),
                                response.payload());
  }
  return true;
}

}  // namespace mayfly::detail
