#include "mirror.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "reactive/identity.h"

namespace mayfly::detail {
namespace {

constexpr PeerId this_client{1};

}  // namespace

Mirror::Mirror(std::shared_ptr<const SchemaModel> model, World& world)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      projection_(replicator_.projection()),
      replica_(std::move(model)),
      decoder_(replica_, *this),
      held_rows_(replica_, projection_) {
  projection_.bind(replica_, /*is_source=*/false);
}

bool Mirror::apply(std::string_view tick) {
  if (!tick_.ParseFromArray(tick.data(), static_cast<int>(tick.size())) || tick_.number() <= tick_number_) return false;
  tick_number_ = tick_.number();
  projection_.set_tick(tick_number_);

  const bool applied =
      decoder_.apply_changes(tick_) &&
      std::ranges::all_of(tick_.authority_changes(), [this](const auto& change) { return apply_authority(change); }) &&
      held_rows_.settle(tick_) && deliver_messages() && decoder_.apply_entity_removals(tick_);
  if (applied) update_connection();
  return applied;
}

void Mirror::update_connection() {
  for (const wire::Identity& identity : tick_.identity()) {
    world_.write<Connection>(world_.connection()).identity = from_wire(identity);
  }
  if (!tick_.synchronized()) return;
  synchronized_ = true;
  replicator_.post(world_.connection(), Synchronized{});
  // A reused message keeps its memory, and this one has carried the whole world.
  wire::Tick().Swap(&tick_);
}

std::string_view Mirror::take_frame(spdlog::logger& logger) {
  Outbox& outbox = replicator_.outbox();
  replicator_.collect([&](RowRef row, std::uint32_t group) {
    if (const Result<> written = held_rows_.write(row, group, outbox.frame); !written) {
      logger.error("part of {} was not sent: {}", replica_.type(row).name, written.error().message);
    }
  });
  if (outbox.empty()) return {};
  outbox.frame.SerializeToString(&frame_);
  outbox.frame.Clear();
  held_rows_.remember(frame_);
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

void Mirror::entity_added(std::uint64_t entity) { projection_.add_entity(entity); }

bool Mirror::row_added(RowRef row) { return projection_.add_row(row); }

bool Mirror::row_changed(RowRef row, Leaves leaves) {
  // A writer's own changes come back only to keep its chain whole.
  return replica_.info(row).writer == this_client || projection_.update_row(row, replica_.view(row), leaves);
}

void Mirror::row_removed(RowRef row) {
  held_rows_.lose(row);
  projection_.remove_row(row);
}

void Mirror::entity_removed(std::uint64_t entity, std::span<const RowRef> rows, bool departed) {
  for (const RowRef row : rows) held_rows_.lose(row);
  projection_.remove_entity(entity, rows, departed ? RemovalReason::OutOfView : RemovalReason::Deleted);
}

bool Mirror::apply_authority(const wire::AuthorityChange& change) {
  const auto row = replica_.find(change.entity(), change.component());
  if (!row || change.state() > static_cast<std::uint32_t>(Authority::LossImminent)) return false;
  const auto authority = static_cast<Authority>(change.state());
  RowInfo& info = replica_.info(*row);
  if ((info.writer == this_client) == (authority == Authority::Authoritative)) return false;

  if (authority == Authority::Authoritative) {
    info.writer = this_client;
    info.epoch = change.epoch();
    held_rows_.gain(*row);
  } else if (authority == Authority::NotAuthoritative) {
    info.writer = PeerId::Server;
    info.epoch = 0;
    held_rows_.lose(*row);
    if (!projection_.surrender(*row)) return false;
  }
  replicator_.receive_authority(*row, authority);
  return true;
}

bool Mirror::deliver_messages() {
  for (const wire::Event& event : tick_.events()) {
    if (!replica_.entities().contains(event.entity()) || !replicator_.receive_event(event)) return false;
  }
  for (const wire::Request& request : tick_.requests()) {
    if (request.component() == 0) return false;
    replicator_.receive_request(request, std::make_shared<Identity>(from_wire(request.caller())), {});
  }
  for (const wire::Response& response : tick_.responses()) {
    if (response.status() > static_cast<std::uint32_t>(CommandStatus::Disconnected)) return false;
    replicator_.calls().resolve(RequestId{response.id()}, static_cast<CommandStatus>(response.status()),
                                response.payload());
  }
  return true;
}

}  // namespace mayfly::detail
