#pragma once

#include <fmt/format.h>

#include "base/parse_number.h"
#include "shared.h"

namespace mayfly::tool {

/// Reads KEY=VALUE, where a value is a number if it is written as that number would be printed.
inline void add_properties(CLI::App& command, const char* flag, RoomProperties& properties, const char* help) {
  const auto read = [&properties, flag](const std::vector<std::string>& terms) {
    for (const std::string& term : terms) {
      const std::size_t equals = term.find('=');
      if (equals == std::string::npos || term.substr(0, equals).ends_with('<') || term.substr(0, equals).ends_with('>'))
        throw CLI::ValidationError(flag, "expected KEY=VALUE");
      const std::string text = term.substr(equals + 1);
      const std::optional<double> number = detail::parse_number<double>(text);
      properties[term.substr(0, equals)] =
          number && std::isfinite(*number) && fmt::format("{}", *number) == text ? RoomValue(*number) : RoomValue(text);
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, read, help)->allow_extra_args(false);
}

inline void add_rooms_command(CLI::App& app, Chosen& chosen) {
  struct Given {
    ClientOptions client;
    RoomRequest room;
  };
  const auto given = std::make_shared<Given>();
  CLI::App& rooms = *app.add_subcommand("rooms", "List or create the rooms of a room host")->require_subcommand(1);
  const auto add = [&](const char* name, const char* description) -> CLI::App& {
    CLI::App& command = *rooms.add_subcommand(name, description);
    command.add_option("URL", given->client.url, "Any host of the cluster, as in tcp://127.0.0.1:7777")->required();
    command.add_option("--type", given->room.type, "The type of room");
    command.add_option("--payload", given->client.join_payload, "What to give the server's authenticator");
    flags::add_client_flags(command, given->client);
    return command;
  };

  CLI::App& list = add("list", "Print a line of JSON for each public room");
  add_properties(list, "--where", given->room.where, "Only the rooms with this KEY=VALUE");
  on_choice(list, chosen, [given] { return list_rooms(given->client, {given->room.type, given->room.where}); });

  CLI::App& create = add("create", "Create a room, and print it as JSON");
  create.add_option("--room", given->room.name, "Its name; by default the host makes one up")->check(flags::not_empty);
  create.add_option("--seats", given->room.seats, "By default, the most that its type allows")
      ->transform(flags::whole_between(1, UINT32_MAX));
  add_properties(create, "--property", given->room.properties, "KEY=VALUE");
  create.add_flag("--private", given->room.is_private, "Leave it unlisted, and give it a code");
  on_choice(create, chosen, [given] { return create_room(given->client, given->room); });
}

}  // namespace mayfly::tool
