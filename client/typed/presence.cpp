#include "presence.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

void Presence::join(std::shared_ptr<const SchemaModel> model, Connection connection, Mirror::Source source,
                    double ticks_per_second) {
  has_left_ = false;
  round_trip = {};
  // It is the server's claim, and prediction runs a step for each tick. A Loop gives the server's dt to the bit.
  if (ticks_per_second > 0)
    tick_duration_ = Loop({.frames_per_second = std::clamp(ticks_per_second, 1e-3, 1e4)}).frame_duration();
  mirror_ = std::make_unique<Mirror>(std::move(model), world_, source, limits_);
  replicator_.post(world_.connection(), Connected{connection.identity});
  world_.add(world_.connection(), std::move(connection));
}

Arrivals Presence::take_arrivals() { return mirror_ ? mirror_->take_arrivals() : Arrivals{.newest = last_tick_}; }

bool Presence::is_reconnecting() const {
  const auto* connection = world_.find<Connection>(world_.connection());
  return connection != nullptr && connection->reconnecting;
}

void Presence::set_reconnecting(bool reconnecting) {
  if (reconnecting == is_reconnecting() || !world_.has<Connection>(world_.connection())) return;
  world_.write<Connection>(world_.connection()).reconnecting = reconnecting;
}

void Presence::leave(const Disconnected& end) {
  has_left_ = true;
  last_tick_ = server_tick();
  if (mirror_) mirror_->clear_world();
  replicator_.reset();
  replicator_.calls().resolve_all(CommandStatus::Disconnected, end.message);
  mirror_.reset();
  world_.remove<Connection>(world_.connection());
  replicator_.post(world_.connection(), end);
}

}  // namespace mayfly::detail
