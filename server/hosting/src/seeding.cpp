#include "seeding.h"

#include <spdlog/logger.h>

#include "core/printable.h"
#include "dynamic/read_file.h"
#include "dynamic/world_file.h"
#include "hub.h"
#include "mayfly/store.h"
#include "server_access.h"

namespace mayfly::detail {

Result<> load_world(const std::string& path, Server& server) {
  const Result<std::string> text = read_file(path);
  if (!text) return text.error();
  const JsonCodec codec(std::make_shared<SchemaModel>(ServerAccess::hub(server).replica().model()));
  std::size_t passing_count = 0;
  Result<> read = read_world(codec, path, *text, [&](std::uint64_t id, ComponentBytes components) -> Result<> {
    passing_count += components.contains(component_id<Persistent>) ? 0 : 1;
    const Result<Entity> entity = server.world().spawn_from({std::move(components)}, EntityId{id});
    if (!entity) return entity.error();
    return {};
  });
  if (read && passing_count != 0 && find_store(server) != nullptr) {
    ServerAccess::logger(server).warn(
        "{} of the entities in {} have no mayfly.Persistent, and will be gone after a restart", passing_count,
        printable(path));
  }
  return read;
}

}  // namespace mayfly::detail
