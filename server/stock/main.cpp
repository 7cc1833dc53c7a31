#include <iostream>

#include "flags/exit_status.h"
#include "mayfly/rooms.h"
#include "stock_server.h"

namespace {

int report(const std::string& message, int status) {
  std::cerr << message << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using mayfly::detail::usage_status;
  mayfly::RoomHosting hosting{
      {.description = "Hosts any Mayfly game from its schema. The game's logic runs in workers.",
       .version = MAYFLY_VERSION}};
  mayfly::HostingOptions& options = hosting.options();
  options.server.capture.build_id = "mayfly-server " MAYFLY_VERSION;
  mayfly::detail::SchemaFiles files;
  mayfly::Settings& settings = hosting.settings();
  settings.add("--schema", files.paths, "A .proto file or a descriptor set; give as many as the game has");
  settings.add("-I,--imports", files.import_directories, "A folder with files that the schema imports");
  settings.add("--data-version", options.store.data_version,
               "The store's, which must be the same: this program migrates nothing");
  bool has_rooms = false;
  mayfly::RoomType type{.name = "default", .seats = 4096, .spectators = 4096};
  settings.add("--rooms", has_rooms,
               "Host many rooms, each of which starts from --world; so does --cluster with no --cell-size");
  settings.add("--max-seats", type.seats, "In one room", 1);
  settings.add("--empty-time", type.empty_time, "Seconds after which a room with no player ends");
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;

  if (files.paths.empty()) return report("--schema is required\nRun with --help for more information.", usage_status);
  const mayfly::Result<mayfly::Schema> schema = mayfly::stock::schema_from(files);
  if (!schema) return report(schema.error().message, 1);
  return has_rooms || (!options.rooms.cluster.url.empty() && options.cells.size == 0)
             ? hosting.run(*schema, std::vector{type})
             : hosting.run(*schema);
}
