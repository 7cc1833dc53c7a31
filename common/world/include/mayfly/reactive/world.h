#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "mayfly/core/compiler.h"
#include "mayfly/core/usage_error.h"
#include "mayfly/ecs/entity.h"
#include "mayfly/ecs/query.h"
#include "mayfly/ecs/registry.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/components.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/reactive/standard.h"
#include "mayfly/schema/optional_list.h"
#include "mayfly/schema/reflect.h"

namespace mayfly {

namespace detail {
class Replicator;
struct WorldAccess;
}  // namespace detail

struct EmitOptions {
  /// If set, only clients with one of these attributes receive the event. The server always receives it.
  OptionalList<std::string> audience{std::nullopt};
  /// Whether the sender also receives the event.
  bool echo{};
};

/// One peer's entities and components. The same calls work on the server and on a client, as far as authority allows.
///
/// A type from the schema is replicated when it is on a replicated entity. Any other movable type is a local
/// component. A reference to a component is valid to the end of the frame, whatever is added or removed meanwhile.
/// A call whose stated condition does not hold throws UsageError and changes nothing.
class World {
 public:
  /// Unless it is a Client's or a Server's, a world has local entities only.
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Creates an entity that is not replicated.
  template <class... Components>
  Entity create_local(Components... components) {
    const Entity entity = registry_.create();
    (add(entity, std::move(components)), ...);
    return entity;
  }

  /// Creates a replicated entity, over which the server has authority. EntityAdded appears in the next frame. Server
  /// only.
  template <class... Components>
  Entity spawn(Components... components) {
    require_server("spawn an entity");
    (require_in_schema<Components>(), ...);
    (require_valid({}, components), ...);
    const Entity entity = spawn_empty();
    (add(entity, std::move(components)), ...);
    return entity;
  }

  /// Like spawn(), but from Protobuf bytes, so the components need no C++ type in this build. An explicit id must be
  /// above every id so far, and below 2^63.
  Result<Entity> spawn_from(const EntityTemplate& entity, EntityId id = {});

  /// A local entity is gone at once. A replicated one, which only the server may destroy, is removed at once and
  /// stays readable through the next frame. Its children go with it. Destroying an entity again does nothing.
  void destroy(Entity entity);
  /// Like destroy(), but the entity stays in the store, from which LoadEntity can load it. Fails unless there is a
  /// store and the entity is Persistent, with a key. Server only.
  Result<> unload(Entity entity);

  /// False once the entity has been removed.
  [[nodiscard]] bool alive(Entity entity) const { return registry_.state(entity) == detail::EntityState::Alive; }
  /// Also true while a removed entity can still be read. False means that the handle is stale.
  [[nodiscard]] bool exists(Entity entity) const { return registry_.state(entity) != detail::EntityState::Gone; }

  /// The same on every peer and never reused; 0 for a local entity.
  [[nodiscard]] EntityId id_of(Entity entity) const;
  /// Null unless this peer has a live entity with that id. A removed entity is not found, even while it is readable.
  [[nodiscard]] Entity entity_with(EntityId id) const;

  /// The entity on which this peer's Connected, Disconnected and responses without a `from` appear. It lasts as long as
  /// the world.
  [[nodiscard]] Entity connection() const { return connection_; }

  /// Overwrites any `T` that the entity already has. Only the server may add a replicated component.
  template <class T>
  T& add(Entity entity, T value = {}) {
    static_assert(!detail::ReactiveType<T>, "only Mayfly attaches reactive components");
    detail::Pool& pool = pool_of<T>();
    if (!exists(entity)) refuse_access(entity, pool);
    require_valid(entity, value);
    if (pool.contains(entity)) {
      T* existing = &pool.at<T>(writable_slot(entity, pool));
      std::destroy_at(existing);
      return *std::construct_at(existing, std::move(value));
    }
    const bool replicated = Component<T> && check_restructure(entity, pool);
    const std::uint32_t slot = registry_.insert(pool, entity, std::move(value));
    if (replicated) replicate(entity, pool);
    return pool.at<T>(slot);
  }

  /// Does nothing if the entity has no `T`. Only the server may remove a replicated component.
  template <class T>
  void remove(Entity entity) {
    static_assert(!detail::ReactiveType<T>, "reactive components are removed at the end of the frame");
    remove(entity, pool_of<T>());
  }

  /// Null if the entity has no `T`, or is gone.
  template <class T>
  [[nodiscard]] const T* find(Entity entity) const {
    detail::Pool& pool = checked_pool<T>();
    if constexpr (detail::TemporaryType<T>) {
      if (!exists(entity)) return nullptr;
      pool.build_index();
    }
    const detail::Pool::Entry* entry = pool.find(entity);
    return entry != nullptr ? &pool.at<T>(entry->slot) : nullptr;
  }

  template <class T>
  [[nodiscard]] bool has(Entity entity) const {
    return find<T>(entity) != nullptr;
  }

  /// The entity must have a `T`.
  template <class T>
  [[nodiscard]] const T& get(Entity entity) const {
    const T* value = find<T>(entity);
    if (value == nullptr) refuse_access(entity, pool_of<T>());
    return *value;
  }

  /// The entity must have a `T`, and this peer must have authority over it. Changes are sent at the end of the frame.
  template <class T>
  T& write(Entity entity) {
    static_assert(!detail::ReactiveType<T>, "reactive components are read-only");
    detail::Pool& pool = checked_pool<T>();
    if (detail::TemporaryType<T> && !exists(entity)) refuse_access(entity, pool);
    return pool.at<T>(writable_slot(entity, pool));
  }

  template <class... Terms>
  [[nodiscard]] Query<Terms...> query() {
    return {registry_, {&checked_pool<typename detail::Term<Terms>::Type>()...}};
  }

  template <class... Terms>
  [[nodiscard]] Query<Terms...> query() const {
    static_assert(!(... || detail::Term<Terms>::writes), "Write<T> needs a World that is not const");
    return {registry_, {&checked_pool<typename detail::Term<Terms>::Type>()...}};
  }

  /// Turns off ReceivedUpdates<T>. Use it when the game reads only the current value of `T`.
  template <Component T>
  void poll_only() {
    registry_.pool<ReceivedUpdates<T>>().set_fed(false);
  }

  /// NotAuthoritative if the entity has no `T`. It changes only between frames, or when the server removes things.
  template <Component T>
  [[nodiscard]] Authority authority(Entity entity) const {
    const detail::Pool::Entry* entry = pool_of<T>().find(entity);
    return entry != nullptr ? entry->state.authority : Authority::NotAuthoritative;
  }

  /// Whether this peer may write `T` and emit its events.
  template <Component T>
  [[nodiscard]] bool has_authority(Entity entity) const {
    return authority<T>(entity) != Authority::NotAuthoritative;
  }

  /// Gives authority over these components to a connection entity's peer. Pass connection() to return it to the server.
  /// A component added in this frame needs no handover, so the client receives it together with the authority. The call
  /// is ignored, with a warning, if the entity's Access does not let the client read or write the components. Server
  /// only.
  template <Component... Ts>
  void assign_authority(Entity entity, Entity connection) {
    static_assert(sizeof...(Ts) > 0, "name the components: assign_authority<Position>(entity, connection)");
    assign_authority(entity, connection, {&registry_.pool<Ts>()...});
  }

  /// The connection entity of the peer that may write `T` now. Server only.
  template <Component T>
  [[nodiscard]] Entity authority_holder(Entity entity) const {
    return authority_holder(entity, pool_of<T>());
  }

  /// While authority is LossImminent, keeps it past this frame: until release_authority() or the server's time limit.
  template <Component T>
  void delay_handover(Entity entity) {
    set_handover_delayed(entity, pool_of<T>(), true);
  }

  /// Lets a delayed handover finish at the end of this frame.
  template <Component T>
  void release_authority(Entity entity) {
    set_handover_delayed(entity, pool_of<T>(), false);
  }

  /// Removes a replicated entity when a client's connection ends, after the frame that shows Disconnected. One that is
  /// Persistent is unloaded if it has a key, and otherwise stays. Any other is destroyed. Server only.
  void tie(Entity entity, Entity connection);

  /// This peer must have authority over the component that the event belongs to.
  template <Event E>
  void emit(Entity entity, const E& event, const EmitOptions& options = {}) {
    using Reflection = detail::Reflect<E>;
    emit(entity, registry_.pool<typename Reflection::Of>(), detail::type_key<ReceivedEvents<E>>, Reflection::table(),
         &event, options);
  }

  /// Sends a command to whoever has authority over its component. The payload is a `C::Request`, and exactly one
  /// CommandResponse<C> follows.
  template <Command C>
    requires(!ServerCommand<C>)
  RequestId request(Entity target, detail::Payload<C> payload, const RequestOptions& options = {}) {
    return request<C>(target_id(target), std::move(payload), options);
  }

  template <Command C>
    requires(!ServerCommand<C>)
  RequestId request(EntityId target, detail::Payload<C> payload, const RequestOptions& options = {}) {
    return send_request<C>(target, std::move(payload), options);
  }

  /// Sends a server command, which is one declared without `of`.
  template <ServerCommand C>
  RequestId request(detail::Payload<C> payload, const RequestOptions& options = {}) {
    return send_request<C>({}, std::move(payload), options);
  }

  /// Runs `changes` as an all-or-nothing group. The group covers everything done to replicated entities: writes,
  /// spawns, destructions, additions, removals, events, requests and responses. It is undone if `changes` throws, a
  /// write is refused or cannot be encoded, or a response comes after its timeout. Local components are not covered.
  ///
  /// Writes through references taken earlier in the frame are covered too. A client sends each component once per
  /// frame, so its other writes to the same component in this frame succeed or fail with the group.
  void atomically(const std::function<void()>& changes);
  /// The same, naming entities that the group writes through references taken earlier. This is needed for an entity
  /// that an earlier group in the frame used, once 128 other entities have been used since: it is then no longer
  /// checked for such writes.
  void atomically(std::initializer_list<Entity> entities, const std::function<void()>& changes);

  /// Rounds a value to the server's precision, as sending it would. Does nothing on a client that is not connected.
  template <Component T>
  void round(T& value) const {
    round(component_id<T>, &value);
  }

  /// A hash of every replicated entity and its rounded values. It is equal on peers with the same schema version, view
  /// and values. Private data is left out: Access, Interest and a Persistent with a key.
  [[nodiscard]] std::uint64_t checksum() const;

 private:
  friend detail::WorldAccess;

  template <class T>
  [[nodiscard]] detail::Pool& pool_of() const {
    // Each of these would otherwise pass for a local component, and silently never be sent or found.
    static_assert(!Event<T>, "an event is not a component: send it with emit(), and query ReceivedEvents<T>");
    static_assert(!Command<T>, "a command is not a component: send it with request(), and query CommandRequests<T>");
    static_assert(!Message<T> || Component<T> || Event<T>,
                  "this message is not a component: give it option (mayfly.component) in its .proto file, or wrap it "
                  "in a struct to keep it local");
    return registry_.pool<T>();
  }

  template <class T>
  [[nodiscard]] detail::Pool& checked_pool() const {
    detail::Pool& pool = pool_of<T>();
    if constexpr (detail::TemporaryType<T>) {
      if (drawing_ || (detail::ReactiveType<T> && !pool.fed())) refuse_temporary(pool);
    }
    return pool;
  }

  template <class T>
  void require_in_schema() {
    if constexpr (Component<T>) require_in_schema(pool_of<T>());
  }

  template <class T>
  static void require_valid(Entity /*entity*/, const T& /*component*/) {}
  static void require_valid(Entity entity, const Interest& interest);
  void require_valid(Entity entity, const Parent& parent) const;

  MAYFLY_ALWAYS_INLINE std::uint32_t writable_slot(Entity entity, detail::Pool& pool) {
    detail::Pool::Entry* entry = pool.find(entity);
    if (entry == nullptr || entry->state.authority == Authority::NotAuthoritative) refuse_access(entity, pool);
    pool.note_write(entity, entry->state);
    return entry->slot;
  }

  template <Command C>
  RequestId send_request(EntityId target, typename C::Request payload, const RequestOptions& options) {
    return send_request(target, detail::type_key<C>, std::make_shared<typename C::Request>(std::move(payload)),
                        options);
  }

  [[noreturn]] void refuse_access(Entity entity, const detail::Pool& pool) const;
  [[noreturn]] void refuse_temporary(const detail::Pool& pool) const;
  static void require_in_schema(const detail::Pool& pool);
  void require_replicated(Entity entity, std::string_view action) const;
  [[nodiscard]] EntityId target_id(Entity target) const;
  /// True if adding this component would be replicated. Throws if this peer may not add it.
  [[nodiscard]] bool check_restructure(Entity entity, const detail::Pool& pool) const;

  void round(std::uint32_t component, void* value) const;
  void require_server(std::string_view action) const;
  Entity spawn_empty();
  void replicate(Entity entity, detail::Pool& pool);
  void remove(Entity entity, detail::Pool& pool);
  void assign_authority(Entity entity, Entity connection, std::initializer_list<detail::Pool*> pools);
  [[nodiscard]] Entity authority_holder(Entity entity, detail::Pool& pool) const;
  void set_handover_delayed(Entity entity, detail::Pool& pool, bool delayed);
  void emit(Entity entity, detail::Pool& pool, const detail::TypeKey& type, const detail::MessageTable& table,
            const void* event, const EmitOptions& options);
  void emit(Entity entity, detail::Pool& pool, const detail::TypeKey& type, std::string payload,
            const EmitOptions& options);
  RequestId send_request(EntityId target, const detail::TypeKey& type, std::shared_ptr<void> payload,
                         const RequestOptions& options);

  /// Mutable because pools are created on first use, even by a read.
  mutable detail::Registry registry_;
  Entity connection_;
  std::unique_ptr<detail::Replicator> replicator_;
  bool drawing_ = false;
};

}  // namespace mayfly
