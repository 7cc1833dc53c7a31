#include "client_world.h"

#include <algorithm>
#include <utility>

#include "mayfly/parents.h"
#include "protocol/parse_message.h"

namespace mayfly::detail {

void ClientWorld::adopt(std::shared_ptr<const SchemaModel> model) {
  own_model_ = std::move(model);
  replicator_.add_model(own_model_);
  session_.connection().set_own_model(own_model_);
}

void ClientWorld::join(Connection connection, bool is_live) {
  if (const auto take = std::exchange(on_first_schema, nullptr)) take(session_.replica()->rows().shared_model());
  applier_.emplace(world_, *session_.replica(), own_model_, is_live);
  replicator_.post(world_.connection(), Connected{connection.identity});
  world_.add(world_.connection(), std::move(connection));
}

void ClientWorld::leave(const Disconnected& end) {
  replicator_.projection().remove_all(RemovalReason::Disconnected);
  replicator_.reset();
  replicator_.outgoing_requests().resolve_all(CommandStatus::Disconnected, end.message);
  applier_.reset();
  session_.drop_replica();
  world_.remove<Connection>(world_.connection());
  replicator_.post(world_.connection(), end);
}

bool ClientWorld::is_reconnecting() const {
  const auto* connection = world_.find<Connection>(world_.connection());
  return connection != nullptr && connection->reconnecting;
}

void ClientWorld::set_reconnecting(bool reconnecting) {
  if (reconnecting == is_reconnecting() || !world_.has<Connection>(world_.connection())) return;
  world_.write<Connection>(world_.connection()).reconnecting = reconnecting;
}

void ClientWorld::place_held_children() {
  if (world_.query<Parent>().empty()) return;
  const Replica& rows = session_.replica()->rows();
  for (const auto& [row, held] : held_rows().all()) {
    const std::uint32_t component = rows.type(row).id;
    if (component != component_id<Position> && component != component_id<Rotation>) continue;
    const Entity entity = replicator_.projection().entity_of(row);
    const std::optional<WorldPose> pose = WorldPoses(world_).inherited_pose(entity);
    if (!pose || held.authority == Authority::NotAuthoritative) continue;
    component == component_id<Position> ? void(world_.write<Position>(entity) = pose->position)
                                        : void(world_.write<Rotation>(entity).value = pose->rotation);
  }
}

void ClientWorld::collect_writes() {
  place_held_children();
  replicator_.find_kept_writes([this](RowRef row) { return sent_value(row); });
  replicator_.collect([this](const CollectedWrite& collected) {
    replicator_.compare_or_revert(collected.row, sent_value(collected.row), change_, collected.group);
    if (change_.leaves().empty()) return;
    wire::Write& write = *replicator_.outbox().frame.add_writes();
    write.set_group(collected.group);
    write.set_systems(collected.systems);
    held_rows().write(collected.row, change_, write);
  });
}

bool ClientWorld::undo_writes() {
  bool undone = true;
  replicator_.collect([&](const CollectedWrite& write) {
    undone = replicator_.projection().overwrite(write.row, sent_value(write.row)) && undone;
  });
  return undone;
}

bool ClientWorld::repeat_frame(std::string_view frame) {
  wire::PeerFrame recorded;
  if (!parse_message(frame, recorded) || !held_rows().repeat(recorded, frame)) return false;
  const Replica& rows = session_.replica()->rows();
  Projection& projection = replicator_.projection();
  for (const wire::Release& release : recorded.releases()) {
    const std::optional<RowRef> row = rows.find(release.entity(), release.component());
    if (row) projection.set_authority(*row, Authority::NotAuthoritative);
  }
  return std::ranges::all_of(recorded.writes(), [&](const wire::Write& write) {
    const RowRef row = *rows.find(write.entity(), write.component());
    return projection.overwrite(row, sent_value(row));
  });
}

}  // namespace mayfly::detail
