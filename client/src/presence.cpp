#include "presence.h"

#include <utility>

namespace mayfly::detail {

void Presence::join(std::shared_ptr<const SchemaModel> model, Connection connection, Mirror::Source source) {
  has_left_ = false;
  mirror_ = std::make_unique<Mirror>(std::move(model), world_, source);
  replicator_.post(world_.connection(), Connected{connection.identity});
  world_.add(world_.connection(), std::move(connection));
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
