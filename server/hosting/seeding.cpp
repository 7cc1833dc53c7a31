#include "seeding.h"

#include "json/read_file.h"
#include "json/world_file.h"
#include "mayfly/store.h"
#include "room/tick_processor.h"
#include "scenery_loader.h"
#include "server/server_access.h"
#include "shared_store/open_store.h"
#include "store/store_error.h"

namespace mayfly::detail {

Result<> fill_world(Server& server, const StoreOptions& store, const std::string& world_file) {
  const auto read_seed = [&]() -> Result<WorldSeed> {
    if (world_file.empty()) return WorldSeed{};
    return WorldSeed::read(world_file, std::make_shared<SchemaModel>(ServerAccess::processor(server).model()));
  };
  const Result<Store*> opened = store.file.empty() ? nullptr : open_store_with_seed(server, store, read_seed);
  if (!opened) return opened.error();
  const bool is_seeded = *opened != nullptr && static_cast<const EntityStore&>(**opened).is_shared();
  return world_file.empty() || is_seeded ? Result<>() : load_world(world_file, server);
}

Result<> load_world(const std::string& path, Server& server) {
  const Result<std::string> text = read_file(path);
  if (!text) return text.error();
  const JsonCodec codec(std::make_shared<SchemaModel>(ServerAccess::processor(server).replica().model()));

  Store* const store = find_store(server);
  if (store == nullptr) {
    return read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) -> Result<> {
      const Result<Entity> entity = server.world().spawn_from({std::move(components)}, EntityId{id});
      return entity ? Result<>() : entity.error();
    });
  }
  try {
    SceneryLoader loader(server, static_cast<ExclusiveStore&>(*store));
    Result<> read = read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) {
      return loader.add(id, {std::move(components)});
    });
    if (read) loader.finish();
    ServerAccess::processor(server).recorder().note_store(static_cast<const EntityStore&>(*store));
    return read;
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

}  // namespace mayfly::detail
