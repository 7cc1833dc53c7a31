#pragma once

#include "base/printable.h"
#include "new/new_project.h"
#include "shared.h"

namespace mayfly::tool {

inline void add_new_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<NewProjectOptions>();
  CLI::App& command = *app.add_subcommand("new", "Write a project with a schema, a server, a client and a test");
  command.add_option("NAME", given->folder, "The project's folder, which must be new or empty")->required();
  command.add_option("--language", given->language, "Of the server and the client")
      ->transform(CLI::IsMember({"cpp", "csharp", "typescript"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--package", given->package, "The NuGet package or npm tarball, in place of the installed one");
  on_choice(command, chosen, [given] {
    if (const Result<> written = write_project(*given); !written) return report(written.error());
    std::cout << "Wrote the project into " << detail::printable(given->folder)
              << ", whose README.md says how to build and run it.\n";
    return 0;
  });
}

}  // namespace mayfly::tool
