#include <mayfly/client.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <string>

#include "arena.mayfly.h"
#include "npc_system.h"

int main(int argc, char** argv) {
  std::string url = mayfly::ClientOptions{}.url;
  std::string name = "worker";

  CLI::App app{"Takes a share of the NPCs of an arena-server that runs with --dev. On a signal it hands them back."};
  app.add_option("url", url, "The server")->capture_default_str();
  app.add_option("--name", name, "Each worker needs its own, or it replaces the other")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  mayfly::Client worker{arena::schema(), {.url = url, .join_payload = name + " worker"}};
  worker.scene().add_system<arena::NpcSystem>();
  const mayfly::Result<> outcome = worker.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
