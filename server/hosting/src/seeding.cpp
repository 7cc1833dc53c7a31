#include "seeding.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include <spdlog/logger.h>

#include "dynamic/read_file.h"
#include "dynamic/world_file.h"
#include "hub.h"
#include "mayfly/store.h"
#include "reactive/query_check.h"
#include "server_access.h"
#include "store/server_store.h"
#include "store/store_error.h"

namespace mayfly::detail {

namespace {

/// Spawns the entities of a world file that a used store does not keep, under the ids that they had in its first run.
class SceneryLoader {
 public:
  SceneryLoader(Server& server, ServerStore& store) : server_(server), hub_(ServerAccess::hub(server)), store_(store) {}

  Result<> add(std::uint64_t given_id, EntityTemplate entity) {
    const std::uint64_t id = last_id_ = given_id != 0 ? given_id : last_id_ + 1;
    if (entity.components.contains(component_id<Persistent>)) return {};
    if (const std::string mistake = find_mistake(entity); !mistake.empty())
      return Error{ErrorCode::InvalidArgument, "mayfly.Interest: " + mistake};

    if (id > hub_.journal().last_id()) {
      const Result<Entity> spawned = server_.world().spawn_from(entity, {id});
      return spawned ? Result<>() : spawned.error();
    }
    std::optional<StoredEntity> stored = store_.find_id(id);
    if (!stored) {
      hub_.world_host().create_with(id, hub_.world_host().decode_saved(std::move(entity)));
      return {};
    }
    // With the same components it is this entity, which the game or an import has made Persistent.
    stored->values.components.erase(component_id<Persistent>);
    if (!std::ranges::equal(std::views::keys(stored->values.components), std::views::keys(entity.components)))
      displaced_.emplace_back(given_id, std::move(entity));
    return {};
  }

  void finish() {
    for (const auto& [given_id, entity] : displaced_) {
      const EntityId id = server_.world().id_of(server_.world().spawn_from(entity).value());
      if (given_id == 0) continue;
      ServerAccess::logger(server_).warn(
          "the world file's entity {} is entity {}, since the store has another with its id", given_id, id.value);
    }
  }

 private:
  Server& server_;
  Hub& hub_;
  ServerStore& store_;
  std::uint64_t last_id_ = 0;
  std::vector<std::pair<std::uint64_t, EntityTemplate>> displaced_;
};

}  // namespace

Result<> load_world(const std::string& path, Server& server) {
  const Result<std::string> text = read_file(path);
  if (!text) return text.error();
  const JsonCodec codec(std::make_shared<SchemaModel>(ServerAccess::hub(server).replica().model()));

  Store* const store = find_store(server);
  if (store == nullptr || store->is_new()) {
    return read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) -> Result<> {
      const Result<Entity> entity = server.world().spawn_from({std::move(components)}, EntityId{id});
      return entity ? Result<>() : entity.error();
    });
  }
  try {
    SceneryLoader loader(server, static_cast<ServerStore&>(*store));
    Result<> read = read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) {
      return loader.add(id, {std::move(components)});
    });
    if (read) loader.finish();
    return read;
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

}  // namespace mayfly::detail
