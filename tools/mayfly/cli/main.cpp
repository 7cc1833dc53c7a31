#include <exception>
#include <iostream>

#include "capture_commands.h"
#include "client_commands.h"
#include "credential_commands.h"
#include "flags/flags.h"
#include "mayfly/version.h"
#include "new_command.h"
#include "platform/signals.h"
#include "room_commands.h"
#include "schema_commands.h"
#include "store_commands.h"

int main(int argc, char** argv) {
  namespace tool = mayfly::tool;
  // Let a write past the file size limit fail with an error, so that the temporary file is removed.
  mayfly::detail::ignore_file_size_signal();
  CLI::App app{"Starts a Mayfly game, and looks into any with none of its code"};
  app.set_version_flag("--version", MAYFLY_VERSION);
  app.require_subcommand(1);

  tool::Chosen chosen;
  tool::add_new_command(app, chosen);
  tool::add_watching_command(app, chosen, "watch", "Print a line of JSON for all that a client is told", tool::watch);
  tool::add_watching_command(app, chosen, "console", "Watch, and carry out the lines of JSON on standard input",
                             tool::console);
  tool::add_inspect_command(app, chosen);
  tool::add_bots_command(app, chosen);
  tool::add_rooms_command(app, chosen);
  tool::add_cert_command(app, chosen);
  tool::add_token_command(app, chosen);
  tool::add_schema_command(app, chosen);
  tool::CaptureCommands captures(app, chosen);
  tool::StoreCommands store(app, chosen);
  try {
    mayfly::flags::parse(app, argc, argv);
    return chosen();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : tool::usage_status;
  } catch (const mayfly::detail::ErrorException& failure) {
    return tool::report(failure.error());
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
