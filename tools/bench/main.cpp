#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <map>

#include "replication.h"

#include "seek.h"

int main(int argc, char** argv) {
  const std::map<std::string, bench::Scenario> scenarios{
      {"broadcast", {.name = "broadcast", .entities = 1'000, .stride = 1, .clients = 100}},
      {"interest", {.name = "interest", .entities = 10'000, .stride = 1, .clients = 200, .radius = 100}},
      {"sparse", {.name = "sparse", .entities = 100'000, .stride = 100, .clients = 10}},
  };
  std::string name;
  int ticks = 200;
  bool exact = false;
  std::string capture;

  CLI::App app{"Runs a workload over loopback sockets, with the clients in a second process, and prints JSON"};
  app.add_option("scenario", name, "The workload")
      ->required()
      ->check(CLI::IsMember(scenarios) | CLI::IsMember({"seek"}));
  app.add_option("--ticks", ticks, "How many to measure")->capture_default_str()->check(CLI::Range(1, 100'000));
  app.add_flag("--exact", exact, "Send positions to the bit, not to 1 cm");
  app.add_option("--capture", capture, "Have the server capture to this file");
  CLI11_PARSE(app, argc, argv);

  try {
    if (name == "seek") return bench::run_seek(std::filesystem::temp_directory_path()) ? 0 : 1;
    bench::Scenario scenario = scenarios.at(name);
    scenario.ticks = ticks;
    scenario.exact = exact;
    scenario.capture = capture;
    return bench::run_server(scenario) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
