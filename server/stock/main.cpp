#include <iostream>

#include "flags/exit_status.h"
#include "mayfly/hosting.h"
#include "stock_server.h"

namespace {

int report(const std::string& message, int status) {
  std::cerr << message << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using mayfly::detail::usage_status;
  mayfly::Hosting hosting{{.description = "Hosts any Mayfly game from its schema. The game's logic runs in workers.",
                           .version = MAYFLY_VERSION}};
  mayfly::HostingOptions& options = hosting.options();
  options.server.capture.build_id = "mayfly-server " MAYFLY_VERSION;
  mayfly::detail::SchemaFiles files;
  mayfly::Settings& settings = hosting.settings();
  settings.add("--schema", files.paths, "A .proto file or a descriptor set; give as many as the game has");
  settings.add("-I,--imports", files.import_directories, "A folder with files that the schema imports");
  settings.add("--data-version", options.store.data_version,
               "The store's, which must be the same: this program migrates nothing");
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;

  if (files.paths.empty()) return report("--schema is required\nRun with --help for more information.", usage_status);
  const mayfly::Result<mayfly::Schema> schema = mayfly::stock::schema_from(files);
  return schema ? hosting.run(*schema) : report(schema.error().message, 1);
}
