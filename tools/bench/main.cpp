#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>

#include "process.h"
#include "runs.h"

int main(int argc, char** argv) {
  bench::Scenario scenario;
  int frames = 1'000'000;
  bool is_counted = false;
  bool is_verified = false;

  CLI::App app{"Runs a workload, checks the state that it ends in, and prints a line of JSON"};
  app.require_subcommand(1);
  const auto add_workload = [&](const char* name, const char* help, bench::Size size) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("--ticks", scenario.ticks, "How many to measure")
        ->capture_default_str()
        ->check(CLI::Range(1, 100'000));
    command.add_flag("--exact", scenario.exact, "Send positions to the bit, not to 1 cm");
    command.add_option("--scale", scenario.scale, "Multiplies the entities, the clients and the area")
        ->check(CLI::Range(1, 10));
    command.add_option("--threads", scenario.threads, "The server's send_threads")->check(CLI::Range(1, 64));
    CLI::Option* capture = command.add_option("--capture", scenario.capture, "Have the server capture to this file");
    CLI::Option* unkind = command.add_option("--unkind", scenario.unkind, "Make it harder in one way")
                              ->check(CLI::IsMember({"teleports", "crowd", "slow", "writers"}));
    command.add_flag("--counted", is_counted, "In one process on virtual time, for callgrind")
        ->excludes(capture)
        ->excludes(unkind);
    command.callback([&, name, size] {
      scenario.name = name;
      static_cast<bench::Size&>(scenario) = {size.entities * scenario.scale, size.stride, size.clients * scenario.scale,
                                             size.radius};
      is_verified = is_counted ? bench::run_counted(scenario) : bench::run_replication(scenario);
    });
  };
  add_workload("broadcast", "100 clients see 1,000 moving entities", {1'000, 1, 100});
  add_workload("interest", "200 clients each see a part of 10,000 moving entities", {10'000, 1, 200, 100});
  add_workload("sparse", "10 clients see 100,000 entities, of which 1 in 100 moves", {100'000, 100, 10});
  add_workload("flood", "20 clients see 20,000 moving entities, which is enough to fill a socket", {20'000, 1, 20});

  app.add_subcommand("churn", "A client gets 10,000 updates a frame to 100,000 entities")->callback([&] {
    is_verified = bench::run_churn();
  });
  app.add_subcommand("decay", "Entities, events, commands and authority come and go for a long time")
      ->callback([&] { is_verified = bench::run_decay(frames); })
      ->add_option("--frames", frames, "How long")
      ->capture_default_str()
      ->check(CLI::Range(1'000, 100'000'000));
  app.add_subcommand("seek", "Seeks in captures of a minute and an hour")->callback([&] {
    is_verified = bench::run_seek(std::filesystem::temp_directory_path());
  });

  try {
    bench::allow_all_descriptors();
    app.parse(argc, argv);
    return is_verified ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
