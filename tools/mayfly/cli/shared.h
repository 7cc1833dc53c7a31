#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flags/flags.h"
#include "lines/line_kinds.h"
#include "subcommands.h"

// The files here are headers that only main.cpp includes, so that CLI11 is compiled once.
namespace mayfly::tool {

/// Runs the chosen subcommand after parsing, and returns the exit status.
using Chosen = std::function<int()>;

inline const CLI::Validator positive = flags::whole_from(1);

/// A list option takes one argument per use. Otherwise it would consume the URL or the file name.
template <class List>
CLI::Option* add_list(CLI::App& command, const char* flag, List& list, const char* help) {
  return command.add_option(flag, list, help)->allow_extra_args(false);
}

inline std::vector<CLI::Option*> add_line_choice(CLI::App& command, LineChoice& choice,
                                                 std::vector<std::string> kinds = {}) {
  kinds.insert(kinds.begin(), detail::line_kinds.begin(), detail::line_kinds.end());
  return {
      add_list(command, "--entity", choice.entities, "Print only these entities")->delimiter(',')->transform(positive),
      add_list(command, "--type", choice.types, "Print only these components, events and commands")->delimiter(','),
      add_list(command, "--kind", choice.kinds, "Print only these kinds of line")
          ->delimiter(',')
          ->transform(CLI::IsMember(kinds, CLI::ignore_case))};
}

inline void on_choice(CLI::App& command, Chosen& chosen, const Chosen& work) {
  command.callback([&chosen, work] { chosen = work; });
}

}  // namespace mayfly::tool
