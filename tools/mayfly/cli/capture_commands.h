#pragma once

#include <optional>

#include "shared.h"

namespace mayfly::tool {

/// The capture subcommands and their arguments.
class CaptureCommands {
 public:
  CaptureCommands(CLI::App& app, Chosen& chosen) : chosen_(chosen) {
    CLI::App& info = add(app, "info", "Describe a capture: its length, clients, marks and bytes",
                         [this](const Terminal& terminal) { print_info(excerpt_.file, as_json_, terminal); });
    info.add_flag("--json", as_json_, "Print one line of JSON");

    CLI::App& replay = add(
        app, "replay", "Print a capture as watch would, or serve it to game clients", [this](const Terminal& terminal) {
          server_.url = url_.value_or("");
          url_ ? serve(excerpt_, server_, speed_, terminal) : print_lines(excerpt_, lines_, terminal);
        });
    add_range(replay);
    add_client(replay, "Show what this client saw");
    CLI::Option* serving = add_optional(replay, "--serve", url_, "Play it to each client that connects to this URL");
    replay.add_option("--speed", speed_, "1 is as recorded")
        ->check(flags::number_from("0.001", "1000000"))
        ->needs(serving);
    for (CLI::Option* option : add_line_choice(replay, lines_, {"Mark"})) option->excludes(serving);
    flags::add_server_flags(replay, server_);
    flags::add_websocket_flags(replay, server_.websocket);

    CLI::App& state = add(app, "state", "Print the world of a capture as a world file",
                          [this](const Terminal& terminal) { print_state(excerpt_, terminal); });
    add_optional(state, "--tick", excerpt_.to, "After this tick, and not after the last")->transform(positive);
    add_client(state, "Only what this client had");

    CLI::App& diff = add(
        app, "diff", "Find where two captures first differ: exit 1 if they do, and 2 on an error",
        [this](const Terminal& terminal) {
          status_ = print_difference(excerpt_.file, other_file_, as_json_, terminal) ? 1 : 0;
        },
        usage_status);
    diff.add_option("OTHER", other_file_, "Another capture")->required();
    diff.add_flag("--json", as_json_, "Print one line of JSON");

    CLI::App& cutting = add(app, "cut", "Copy some ticks, or all that is left of a capture, as a whole one",
                            [this](const Terminal& terminal) { cut(excerpt_, other_file_, terminal); });
    cutting.add_option("-o,--output", other_file_, "The file to write, which is replaced")->required();
    add_range(cutting);
    add_client(cutting, "Only the ticks of this connection");
  }

 private:
  CLI::App& add(CLI::App& app, const std::string& name, const std::string& description,
                const std::function<void(const Terminal&)>& work, int failure_status = 1) {
    CLI::App& command = *app.add_subcommand(name, description);
    command.add_option("FILE", excerpt_.file, "A capture")->required();
    const auto work_for_status = [this, work](const Terminal& terminal) {
      work(terminal);
      return status_;
    };
    on_choice(command, chosen_, std::bind_front(run_on_captures, work_for_status, failure_status));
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

  Chosen& chosen_;
  Excerpt excerpt_;
  LineChoice lines_;
  std::string other_file_;
  std::optional<std::string> url_;
  ServerOptions server_;
  double speed_ = 1;
  bool as_json_ = false;
  int status_ = 0;
};

}  // namespace mayfly::tool
