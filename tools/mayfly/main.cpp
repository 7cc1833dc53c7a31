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

/// CLI11's own range lets NaN through.
CLI::Validator number_from(const std::string& least, const std::string& most) {
  const auto check = [=](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    return number >= std::stod(least) && number <= std::stod(most) ? ""
                                                                   : "expected a number from " + least + " to " + most;
  };
  return {check, ""};
}

const CLI::Validator positive(to_positive, "");

/// A list takes one argument each time, or it would swallow the URL or the file.
template <class List>
CLI::Option* add_list(CLI::App& command, const char* flag, List& list, const char* help) {
  return command.add_option(flag, list, help)->allow_extra_args(false);
}

std::vector<CLI::Option*> add_line_choice(CLI::App& command, mayfly::tool::LineChoice& choice,
                                          std::vector<std::string> kinds = {}) {
  kinds.insert(kinds.begin(), mayfly::detail::line_kinds.begin(), mayfly::detail::line_kinds.end());
  return {
      add_list(command, "--entity", choice.entities, "Print only these entities")->delimiter(',')->transform(positive),
      add_list(command, "--type", choice.types, "Print only these components, events and commands")->delimiter(','),
      add_list(command, "--kind", choice.kinds, "Print only these kinds of line")
          ->delimiter(',')
          ->check(CLI::IsMember(kinds))};
}

CLI::App& add_client_command(CLI::App& app, const std::string& command_name, const std::string& description,
                             WatchOptions& options, std::string& name) {
  CLI::App& command = *app.add_subcommand(command_name, description);
  command.add_option("URL", options.url, "The server, as in tcp://127.0.0.1:7777")->required();
  command.add_option("--ticks", options.ticks, "Leave after this many ticks; 1 prints the world as it is")
      ->transform(positive);
  add_line_choice(command, options.lines);
  CLI::Option* payload =
      command.add_option("--payload", options.join_payload, "What to give the server's authenticator");
  command.add_option("--name", name, "The name to ask a --dev server for")->check(check_word)->excludes(payload);
  add_list(command, "--attribute", options.attributes, "An attribute to ask a --dev server for, such as worker")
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

CLI::App& add_bots_command(CLI::App& app, mayfly::tool::SwarmOptions& options, bool& as_json) {
  CLI::App& command =
      *app.add_subcommand("bots", "Load a server with clients, and report join time, latency and bytes");
  command.add_option("URL", options.url, "The server, as in tcp://127.0.0.1:7777")->required();
  command.add_option("--count", options.count, "How many bots")
      ->required()
      ->transform(positive)
      ->check(number_from("1", "20000"));
  const auto set_duration = [&options](double seconds) {
    options.duration = std::chrono::round<mayfly::Duration>(mayfly::Seconds(seconds));
  };
  command.add_option_function<double>("--seconds", set_duration, "How long they stay once all have joined")
      ->default_str("10")
      ->check(number_from("0.001", "1000000"));
  command.add_option("--join-rate", options.joins_per_second, "Bots started a second")
      ->capture_default_str()
      ->check(number_from("0.001", "1000000"));
  command.add_option("--frame-rate", options.frames_per_second, "Frames that each sends a second")
      ->capture_default_str()
      ->check(number_from("0.001", "1000"));
  command.add_option("--payload", options.join_payload,
                     "What to give the server's authenticator; {n} is the bot's number");
  command.add_flag("--json", as_json, "Print one line of JSON");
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

/// The subcommands for captures, and what they were given.
class CaptureCommands {
 public:
  explicit CaptureCommands(CLI::App& app) {
    CLI::App& info = add(app, "info", "Describe a capture: its length, clients, marks and bytes",
                         [this](const Terminal& terminal) { print_info(excerpt_.file, as_json_, terminal); });
    info.add_flag("--json", as_json_, "Print one line of JSON");

    CLI::App& replay = add(app, "replay", "Print a capture as watch would, or serve it to game clients",
                           [this](const Terminal& terminal) {
                             url_ ? serve(excerpt_, *url_, speed_, terminal) : print_lines(excerpt_, lines_, terminal);
                           });
    add_range(replay);
    add_client(replay, "Show what this client saw");
    CLI::Option* serving = add_optional(replay, "--serve", url_, "Play it to each client that connects to this URL");
    replay.add_option("--speed", speed_, "1 is as recorded")->check(number_from("0.001", "1000000"))->needs(serving);
    for (CLI::Option* option : add_line_choice(replay, lines_, {"Mark"})) option->excludes(serving);

    CLI::App& state = add(app, "state", "Print the world of a capture as a world file",
                          [this](const Terminal& terminal) { print_state(excerpt_, terminal); });
    add_optional(state, "--tick", excerpt_.to, "After this tick, and not after the last")->transform(positive);
    add_client(state, "Only what this client had");

    CLI::App& diff = add(
        app, "diff", "Find where two captures first differ: exit 1 if they do, and 2 on an error",
        [this](const Terminal& terminal) {
          status_ = print_difference(excerpt_.file, other_file_, as_json_, terminal) ? 1 : 0;
        },
        mayfly::tool::usage_status);
    diff.add_option("OTHER", other_file_, "Another capture")->required();
    diff.add_flag("--json", as_json_, "Print one line of JSON");

    CLI::App& cutting = add(app, "cut", "Copy some ticks, or all that is left of a capture, as a whole one",
                            [this](const Terminal& terminal) { cut(excerpt_, other_file_, terminal); });
    cutting.add_option("-o,--output", other_file_, "The file to write, which is replaced")->required();
    add_range(cutting);
    add_client(cutting, "Only the ticks of this connection");
  }

  /// Empty unless one of them was chosen.
  std::function<int()> chosen;

 private:
  using Terminal = mayfly::tool::Terminal;

  CLI::App& add(CLI::App& app, const std::string& name, const std::string& description,
                const std::function<void(const Terminal&)>& work, int failure_status = 1) {
    CLI::App& command = *app.add_subcommand(name, description);
    command.add_option("FILE", excerpt_.file, "A capture")->required();
    const auto work_for_status = [this, work](const Terminal& terminal) {
      work(terminal);
      return status_;
    };
    command.callback(
        [=, this] { chosen = std::bind_front(mayfly::tool::run_on_captures, work_for_status, failure_status); });
    return command;
  }

  template <class T>
  static CLI::Option* add_optional(CLI::App& command, const char* flag, std::optional<T>& value, const char* help) {
    return command.add_option_function<T>(flag, [&value](const T& given) { value = given; }, help);
  }

  void add_range(CLI::App& command) {
    add_optional(command, "--from", excerpt_.from, "The first tick")->transform(positive);
    add_optional(command, "--to", excerpt_.to, "The last tick")->transform(positive);
  }

  void add_client(CLI::App& command, const std::string& help) {
    command.add_option("--client", excerpt_.client, help + ", by the name or number that info gives");
  }

  mayfly::tool::Excerpt excerpt_;
  mayfly::tool::LineChoice lines_;
  std::string other_file_;
  std::optional<std::string> url_;
  double speed_ = 1;
  bool as_json_ = false;
  int status_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  WatchOptions options;
  std::string name;
  SchemaFiles old_files;
  SchemaFiles new_files;
  mayfly::tool::SwarmOptions swarm;
  bool as_json = false;

  CLI::App app{"Looks into any Mayfly game, with none of its code"};
  app.set_version_flag("--version", MAYFLY_VERSION);
  app.require_subcommand(1);
  const CLI::App& watch =
      add_client_command(app, "watch", "Print a line of JSON for all that a client is told", options, name);
  const CLI::App& console =
      add_client_command(app, "console", "Watch, and carry out the lines of JSON on standard input", options, name);
  const CLI::App& bots = add_bots_command(app, swarm, as_json);
  add_schema_command(app, old_files, new_files);
  CaptureCommands captures(app);
  try {
    app.parse(argc, argv);
    if (captures.chosen) return captures.chosen();
    if (watch.parsed()) return mayfly::tool::watch(options);
    if (console.parsed()) return mayfly::tool::console(options);
    if (bots.parsed()) return mayfly::tool::run_bots(swarm, as_json);
    return mayfly::tool::check_schemas(old_files, new_files, std::cout, std::cerr);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : mayfly::tool::usage_status;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
