#pragma once

#include <sstream>

#include "base/byte_order_mark.h"
#include "json/read_file.h"
#include "platform/process.h"
#include "shared.h"

namespace mayfly::tool {

inline void add_watching_command(CLI::App& app, Chosen& chosen, const std::string& command_name,
                                 const std::string& description, int (*work)(const WatchOptions&)) {
  const auto given = std::make_shared<std::pair<WatchOptions, std::string>>();
  auto& [options, name] = *given;
  CLI::App& command = *app.add_subcommand(command_name, description);
  command.add_option("URL", options.client.url, "The server, as in tcp://127.0.0.1:7777")->required();
  command.add_option("--ticks", options.ticks, "Leave after this many ticks; 1 prints the world as it is")
      ->transform(positive);
  add_line_choice(command, options.lines);
  CLI::Option* payload =
      command.add_option("--payload", options.client.join_payload, "What to give the server's authenticator");
  command.add_option("--name", name, "The name to ask a --dev server for")->check(flags::one_word)->excludes(payload);
  add_list(command, "--attribute", options.attributes, "An attribute to ask a --dev server for, such as worker")
      ->check(flags::one_word)
      ->excludes(payload);
  flags::add_room_flags(command, options.client);
  flags::add_client_flags(command, options.client);
  on_choice(command, chosen, [given, command_name, work] {
    auto& [options, name] = *given;
    // The payload must start with a name. Make the name unique, since a second login with it could replace this one.
    if (name.empty() && !options.attributes.empty()) name = command_name + "-" + std::to_string(detail::process_id());
    if (!name.empty()) options.client.join_payload = name;
    for (const std::string& attribute : options.attributes) options.client.join_payload += " " + attribute;
    return work(options);
  });
}

inline void add_bots_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<std::pair<BotOptions, bool>>();
  BotOptions& options = given->first;
  CLI::App& command =
      *app.add_subcommand("bots", "Load a server with clients, and report join time, latency and bytes");
  command.add_option("URL", options.client.url, "The server, as in tcp://127.0.0.1:7777")->required();
  command.add_option("--count", options.count, "How many bots")->required()->transform(flags::whole_between(1, 20000));
  const auto set_duration = [&options](double seconds) {
    options.duration = std::chrono::round<Duration>(Seconds(seconds));
  };
  command.add_option_function<double>("--seconds", set_duration, "How long they stay once all have joined")
      ->default_str("10")
      ->check(flags::number_from("0.001", "1000000"));
  command.add_option("--join-rate", options.joins_per_second, "Bots started a second")
      ->capture_default_str()
      ->check(flags::number_from("0.001", "1000000"));
  command.add_option("--frame-rate", options.frames_per_second, "Frames that each sends a second")
      ->capture_default_str()
      ->check(flags::number_from("0.001", "1000"));
  command.add_option("--payload", options.client.join_payload,
                     "What to give the server's authenticator; {n} is the bot's number");
  command.add_flag("--json", given->second, "Print one line of JSON");
  const auto read_tokens = [&options](const std::string& file) {
    const Result<std::string> text = detail::read_file(file);
    if (!text) throw CLI::ValidationError("cannot read " + detail::describe(KeySource{.file = file}));
    std::istringstream words{std::string(detail::without_byte_order_mark(*text))};
    options.tokens.assign(std::istream_iterator<std::string>(words), {});
    if (options.tokens.empty()) throw CLI::ValidationError(file + " is empty");
  };
  command
      .add_option_function<std::string>("--token-file", read_tokens,
                                        "A file with a token on each line, one for each bot")
      ->group("Security");
  flags::add_room_flags(command, options.client);
  flags::add_client_flags(command, options.client, /*with_token=*/false);
  on_choice(command, chosen, [given] { return run_bots(given->first, given->second); });
}

inline void add_inspect_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<InspectOptions>();
  InspectOptions& options = *given;
  CLI::App& command = *app.add_subcommand("inspect", "Look into a capture or a running server, in the browser");
  command.add_option("SOURCE", options.source, "A capture, or a server as in tcp://127.0.0.1:7777")->required();
  command.add_option("--listen", options.listen, "Where on loopback to serve the page; port 0 takes any")
      ->capture_default_str();
  command.add_option("--client", options.connection,
                     "Which connection of a client's capture, by the name or number that info gives");
  command.add_option("--payload", options.client.join_payload,
                     "What to give the server's authenticator, in place of asking a --dev server for 'inspector'");
  flags::add_duration(command, "--timeout", options.client.timeout,
                      "Seconds of silence after which the server has gone; raise it for a debugger", "0.5");
  flags::add_room_flags(command, options.client);
  flags::add_client_flags(command, options.client);
  on_choice(command, chosen, [given] { return inspect(*given); });
}

}  // namespace mayfly::tool
