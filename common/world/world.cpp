#include "mayfly/reactive/world.h"

#include <string>

#include "query_check.h"
#include "replicator.h"

namespace mayfly {
namespace {

using detail::misuse;

detail::Host& require_host(const detail::Replicator& replicator, std::string_view action,
                           std::string_view advice = "send it a command, or use a local entity or a local type") {
  if (replicator.host() == nullptr) misuse({"only the server can ", action, ": ", advice});
  return *replicator.host();
}

std::string describe(const World& world, Entity entity) {
  const std::uint64_t id = world.id_of(entity).value;
  return id == 0 ? "a local entity" : "entity " + std::to_string(id);
}

}  // namespace

World::World()
    : connection_(registry_.create()), replicator_(std::make_unique<detail::Replicator>(registry_, connection_)) {}

World::~World() = default;

void World::destroy(Entity entity) {
  if (!alive(entity)) return;
  if (const std::uint64_t id = id_of(entity).value; id != 0) {
    require_host(*replicator_, "destroy a replicated entity").delete_entity(id);
  } else if (entity == connection_ || has<Connection>(entity)) {
    misuse({"a connection entity cannot be destroyed: it goes when its connection ends"});
  } else {
    registry_.destroy(entity);
  }
}

Result<> World::unload(Entity entity) {
  detail::Host& host = require_host(*replicator_, "unload an entity", "send it a command");
  require_replicated(entity, "be unloaded");
  return host.unload_entity(id_of(entity).value);
}

Result<Entity> World::spawn_from(const EntityTemplate& entity, EntityId id) {
  const Result<std::uint64_t> created = require_host(*replicator_, "spawn an entity").create_entity(entity, id.value);
  if (!created) return created.error();
  return entity_with({*created});
}

EntityId World::id_of(Entity entity) const { return {exists(entity) ? replicator_->projection().id_of(entity) : 0}; }

Entity World::entity_with(EntityId id) const {
  const Entity entity = replicator_->projection().entity_with(id.value);
  return alive(entity) ? entity : Entity{};
}

void World::tie(Entity entity, Entity connection) {
  detail::Host& host = require_host(*replicator_, "tie an entity to a connection", "send it a command");
  require_replicated(entity, "be tied to a connection");
  host.tie(id_of(entity).value, connection);
}

void World::atomically(const std::function<void()>& changes) { atomically({}, changes); }

void World::atomically(std::initializer_list<Entity> entities, const std::function<void()>& changes) {
  replicator_->atomically([&] {
    for (const Entity entity : entities) {
      if (!alive(entity) || id_of(entity).value == 0) continue;
      replicator_->projection().note_writes(entity);
      replicator_->groups().note_named(entity);
    }
    changes();
    return true;
  });
}

void World::round(std::uint32_t component, void* value) const { replicator_->projection().round(component, value); }

void World::refuse_access(Entity entity, const detail::Pool& pool) const {
  const std::string_view type = pool.type().key->name;
  if (!exists(entity))
    misuse({"cannot use ", type, " through a null or stale entity handle: check World::alive() first"});
  if (!pool.contains(entity)) misuse({describe(*this, entity), " has no ", type, ": use World::find() or has()"});
  misuse({"this peer has no authority over ", type, " of ", describe(*this, entity),
          alive(entity) ? "" : ", which has been removed",
          ": check World::has_authority(), query with Write<T>, or send a command"});
}

void World::refuse_temporary(const detail::Pool& pool) const {
  const std::string_view type = pool.type().key->name;
  if (drawing_) {
    misuse({type, " lasts for one Update pass and is gone before the Draw pass: read it in an Update system, and keep ",
            "what drawing needs in a local component"});
  }
  misuse({type, " never appears in this world: its type is not in the schema, or poll_only() switched it off"});
}

void World::require_in_schema(const detail::Pool& pool) {
  if (!pool.tracked()) detail::refuse_foreign_type(*pool.type().key);
}

void World::require_valid(Entity entity, const Parent& parent) const {
  const detail::Host* host = replicator_->host();
  if (host == nullptr || (entity && id_of(entity).value == 0)) return;
  if (const std::string fault = host->find_parent_fault(id_of(entity).value, parent.entity); !fault.empty())
    misuse({fault});
}

void World::require_valid(Entity /*entity*/, const Interest& interest) {
  if (const std::string mistake = detail::find_query_error(interest.queries); !mistake.empty()) misuse({mistake});
}

void World::require_replicated(Entity entity, std::string_view action) const {
  if (!alive(entity)) misuse({"a removed entity cannot ", action, ": check World::alive()"});
  if (id_of(entity).value == 0) misuse({"a local entity cannot ", action, ": make it with World::spawn()"});
}

EntityId World::target_id(Entity target) const {
  // A target that was just removed is not a usage error. The response is NotFound.
  if (alive(target)) require_replicated(target, "be sent a command");
  return id_of(target);
}

bool World::check_restructure(Entity entity, const detail::Pool& pool) const {
  if (id_of(entity).value == 0) return false;
  require_host(*replicator_, "add a schema component to a replicated entity");
  require_in_schema(pool);
  require_replicated(entity, "be given a schema component");
  replicator_->host()->require_own(id_of(entity).value, "add a component to");
  return true;
}

void World::require_server(std::string_view action) const { require_host(*replicator_, action); }

Entity World::spawn_empty() {
  return replicator_->projection().add_entity(require_host(*replicator_, "spawn an entity").create_entity());
}

void World::replicate(Entity entity, detail::Pool& pool) {
  detail::Projection& projection = replicator_->projection();
  const detail::RowRef row = replicator_->host()->add_row(id_of(entity).value, projection.table_of(pool));
  projection.adopt_row(row, entity);
  pool.note_write(entity, pool.state(entity));
  replicator_->host()->row_added(row);
}

void World::remove(Entity entity, detail::Pool& pool) {
  if (!exists(entity) || !pool.contains(entity)) return;
  if (!pool.state(entity).replicated) {
    registry_.detach(pool, entity);
  } else if (detail::Host& host = require_host(*replicator_, "remove a replicated component"); alive(entity)) {
    host.remove_row(replicator_->projection().row_of(pool, entity));
  }
}

void World::assign_authority(Entity entity, Entity connection, std::initializer_list<detail::Pool*> pools) {
  detail::Host& host = require_host(*replicator_, "assign authority", "send it a command");
  require_replicated(entity, "have its authority assigned");
  for (const detail::Pool* pool : pools) {
    if (!pool->contains(entity)) refuse_access(entity, *pool);
  }
  for (detail::Pool* pool : pools) {
    host.assign_authority(replicator_->projection().row_of(*pool, entity), connection);
  }
}

Entity World::authority_holder(Entity entity, detail::Pool& pool) const {
  detail::Host& host = require_host(*replicator_, "tell who holds authority", "use World::has_authority()");
  require_replicated(entity, "have a holder");
  if (!pool.contains(entity)) refuse_access(entity, pool);
  return host.holder_of(replicator_->projection().row_of(pool, entity));
}

void World::set_handover_delayed(Entity entity, detail::Pool& pool, bool delayed) {
  // The time limit may have ended the handover already, which the caller could not have prevented.
  if (pool.contains(entity) && pool.state(entity).authority == Authority::LossImminent)
    pool.state(entity).handover_delayed = delayed;
}

void World::emit(Entity entity, detail::Pool& pool, const detail::TypeKey& type, const detail::MessageTable& table,
                 const void* event, const EmitOptions& options) {
  emit(entity, pool, type, detail::encode_payload(table, event), options);
}

void World::emit(Entity entity, detail::Pool& pool, const detail::TypeKey& type, std::string payload,
                 const EmitOptions& options) {
  if (!pool.contains(entity) || pool.state(entity).authority == Authority::NotAuthoritative)
    refuse_access(entity, pool);
  require_replicated(entity, "emit an event");
  replicator_->emit(replicator_->projection().row_of(pool, entity), type, std::move(payload), options);
}

RequestId World::send_request(EntityId target, const detail::TypeKey& type, std::shared_ptr<void> payload,
                              const RequestOptions& options) {
  return replicator_->request(target, type, std::move(payload), options);
}

}  // namespace mayfly
