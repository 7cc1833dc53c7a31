#include <unistd.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "commands.h"
#include "dynamic/line_kinds.h"
#include "dynamic/whole_number.h"

namespace {

using mayfly::detail::SchemaFiles;
using mayfly::tool::WatchOptions;

/// CLI11 by itself reads 010 as 8, and -1 as a huge number.
std::string to_positive(std::string& text) {
  const auto number = mayfly::detail::whole_number<std::uint64_t>(text);
  if (number.value_or(0) == 0) return "expected a whole number from 1 up, but found " + text;
  text = std::to_string(*number);
  return {};
}

std::string check_word(const std::string& text) {
  return text.empty() || text.find_first_of(" \t\n\v\f\r") != std::string::npos ? "expected one word" : "";
}

CLI::App& add_client_command(CLI::App& app, const std::string& command_name, const std::string& description,
                             WatchOptions& options, std::string& name) {
  const CLI::Validator positive(to_positive, "");
  const std::vector<std::string> kinds(mayfly::detail::line_kinds.begin(), mayfly::detail::line_kinds.end());
  CLI::App& command = *app.add_subcommand(command_name, description);
  // A list takes one argument each time, or it would swallow the URL.
  const auto add_list = [&command](const char* flag, auto& list, const char* help) {
    return command.add_option(flag, list, help)->allow_extra_args(false);
  };
  command.add_option("URL", options.url, "The server, as in tcp://127.0.0.1:7777")->required();
  command.add_option("--ticks", options.ticks, "Leave after this many ticks; 1 prints the world as it is")
      ->transform(positive);
  add_list("--entity", options.entities, "Print only these entities")->delimiter(',')->transform(positive);
  add_list("--type", options.types, "Print only these components, events and commands")->delimiter(',');
  add_list("--kind", options.kinds, "Print only these kinds of line")->delimiter(',')->check(CLI::IsMember(kinds));
  CLI::Option* payload =
      command.add_option("--payload", options.join_payload, "What to give the server's authenticator");
  command.add_option("--name", name, "The name to ask a --dev server for")->check(check_word)->excludes(payload);
  add_list("--attribute", options.attributes, "An attribute to ask a --dev server for, such as worker")
      ->check(check_word)
      ->excludes(payload);
  command.callback([&options, &name, command_name] {
    // The name comes first, and a second login with the same one could replace this one.
    if (name.empty() && !options.attributes.empty()) name = command_name + "-" + std::to_string(getpid());
    if (!name.empty()) options.join_payload = name;
    for (const std::string& attribute : options.attributes) options.join_payload += " " + attribute;
  });
  return command;
}

void add_schema_command(CLI::App& app, SchemaFiles& old_files, SchemaFiles& new_files) {
  CLI::App& check = *app.add_subcommand("schema", "Work with schemas")
                         ->require_subcommand(1)
                         ->add_subcommand("check", "Say whether two versions are compatible: exit 0 if so, 1 if not");
  check.add_option("OLD", old_files.paths.emplace_back(), "A .proto file or a descriptor set")->required();
  check.add_option("NEW", new_files.paths.emplace_back(), "The same")->required();
  check.add_option("--old-imports", old_files.import_directories, "A directory with imports of OLD")
      ->allow_extra_args(false);
  check.add_option("--new-imports", new_files.import_directories, "A directory with imports of NEW")
      ->allow_extra_args(false);
  const auto add_to_both = [&](const std::vector<std::string>& directories) {
    for (SchemaFiles* files : {&old_files, &new_files}) {
      files->import_directories.insert(files->import_directories.end(), directories.begin(), directories.end());
    }
  };
  check.add_option_function<std::vector<std::string>>("-I,--imports", add_to_both, "A directory with imports of both")
      ->allow_extra_args(false);
}

}  // namespace

int main(int argc, char** argv) {
  WatchOptions options;
  std::string name;
  SchemaFiles old_files;
  SchemaFiles new_files;

  CLI::App app{"Looks into any Mayfly game, with none of its code"};
  app.set_version_flag("--version", MAYFLY_VERSION);
  app.require_subcommand(1);
  const CLI::App& watch =
      add_client_command(app, "watch", "Print a line of JSON for all that a client is told", options, name);
  const CLI::App& console =
      add_client_command(app, "console", "Watch, and carry out the lines of JSON on standard input", options, name);
  add_schema_command(app, old_files, new_files);
  try {
    app.parse(argc, argv);
    if (watch.parsed()) return mayfly::tool::watch(options);
    if (console.parsed()) return mayfly::tool::console(options);
    return mayfly::tool::check_schemas(old_files, new_files, std::cout, std::cerr);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : mayfly::tool::usage_status;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
