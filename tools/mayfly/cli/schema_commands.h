#pragma once

#include <array>
#include <iostream>

#include "shared.h"

namespace mayfly::tool {

inline void add_schema_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<std::array<detail::SchemaFiles, 2>>();
  auto& [old_files, new_files] = *given;
  CLI::App& check = *app.add_subcommand("schema", "Work with schemas")
                         ->require_subcommand(1)
                         ->add_subcommand("check", "Say whether two versions are compatible: exit 0 if so, 1 if not");
  check.add_option("OLD", old_files.paths.emplace_back(), "A .proto file or a descriptor set")->required();
  check.add_option("NEW", new_files.paths.emplace_back(), "The same")->required();
  add_list(check, "--old-imports", old_files.import_directories, "A folder with imports of OLD");
  add_list(check, "--new-imports", new_files.import_directories, "A folder with imports of NEW");
  const auto add_to_both = [given](const std::vector<std::string>& folders) {
    for (detail::SchemaFiles& files : *given)
      files.import_directories.insert(files.import_directories.end(), folders.begin(), folders.end());
  };
  check.add_option_function<std::vector<std::string>>("-I,--imports", add_to_both, "A folder with imports of both")
      ->allow_extra_args(false);
  on_choice(check, chosen, [given] { return check_schemas(given->front(), given->back(), std::cout, std::cerr); });
}

}  // namespace mayfly::tool
