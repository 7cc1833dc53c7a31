#include "seeding.h"

#include "json/read_file.h"
#include "json/world_file.h"
#include "mayfly/store.h"
#include "room/tick_processor.h"
#include "scenery_loader.h"
#include "server/server_access.h"
#include "store/server_store.h"
#include "store/store_error.h"

namespace mayfly::detail {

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
    SceneryLoader loader(server, static_cast<ServerStore&>(*store));
    Result<> read = read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) {
      return loader.add(id, {std::move(components)});
    });
    if (read) loader.finish();
    ServerAccess::processor(server).recorder().note_store(*store);
    return read;
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

}  // namespace mayfly::detail
