#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <iostream>
#include <optional>

#include "dynamic/whole_number.h"
#include "stock_server.h"

namespace {

constexpr int usage_status = 2;

int report(const std::string& message, int status = 1) {
  std::cerr << message << '\n';
  return status;
}

/// CLI11 by itself reads 010 as 8, and -1 as a huge number.
std::string to_size(std::string& text) {
  const auto number = mayfly::detail::whole_number<std::size_t>(text);
  if (!number) return "expected a whole number, but found " + text;
  text = std::to_string(*number);
  return {};
}

int serve(const mayfly::detail::SchemaFiles& files, const std::optional<std::string>& world,
          const mayfly::ServerOptions& options) {
  const mayfly::Result<mayfly::Schema> schema = mayfly::stock::schema_from(files);
  if (!schema) return report(schema.error().message);
  mayfly::Server server{*schema, options};
  mayfly::Result<> outcome;
  if (world) outcome = mayfly::stock::load_world(*world, *schema, options.position_precision, server.world());
  if (outcome) outcome = server.run();
  if (outcome) outcome = server.capture().stop();
  return outcome ? 0 : report(outcome.error().message);
}

}  // namespace

int main(int argc, char** argv) {
  mayfly::detail::SchemaFiles files;
  std::optional<std::string> world;
  mayfly::ServerOptions options;
  bool dev = false;

  CLI::App app{"Hosts any Mayfly game from its schema. The game's logic runs in workers."};
  app.set_version_flag("--version", MAYFLY_VERSION);
  app.add_option("--schema", files.paths, "A .proto file or a descriptor set; give as many as the game has")
      ->required();
  app.add_option("-I,--imports", files.import_directories, "A directory with files that the schema imports");
  app.add_option_function<std::string>(
      "--world", [&](const std::string& path) { world = path; }, "A JSON file of the entities to start with");
  app.add_option("--listen", options.url, "Where to listen; port 0 takes any free one")->capture_default_str();
  app.add_flag("--dev", dev, "Grant each client the name and attributes that it asks for; loopback only");
  app.add_option("--tick-rate", options.loop.frames_per_second, "Ticks a second")->capture_default_str();
  app.add_option("--position-precision", options.position_precision, "Of mayfly.Position; 0 is exact")
      ->capture_default_str();
  app.add_option("--bytes-per-tick", options.bytes_per_tick, "Each client's budget")
      ->transform(CLI::Validator(to_size, ""))
      ->capture_default_str();
  app.add_option("--send-threads", options.send_threads, "How many threads gather and write clients' ticks")
      ->transform(CLI::Validator(to_size, ""))
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  options.capture.build_id = "mayfly-server " MAYFLY_VERSION;
  app.add_option("--capture", options.capture.file, "Record the session to this file");
  CLI::Option* flight_recorder = app.add_option_function<std::size_t>(
                                        "--flight-recorder",
                                        [&](std::size_t seconds) {
                                          options.capture.keep_last = std::chrono::seconds{seconds};
                                          options.capture.save_signal = SIGUSR1;
                                        },
                                        "Keep this many seconds in memory, and save them as a capture on SIGUSR1")
                                     ->transform(CLI::Validator(to_size, ""))
                                     ->check(CLI::Range(1, 86'400));
  app.add_option("--flight-folder", options.capture.save_folder, "Where those are saved, if not in the working folder")
      ->check(CLI::ExistingDirectory)
      ->needs(flight_recorder);
  try {
    app.parse(argc, argv);
    const mayfly::Result<mayfly::ServerOptions> checked = mayfly::stock::checked_options(options, dev);
    return checked ? serve(files, world, *checked) : report(checked.error().message, usage_status);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  } catch (const std::exception& error) {
    return report(error.what());
  }
}
