#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>

#include "certificate_file.h"
#include "net/descriptor_limit.h"
#include "process.h"
#include "runs.h"

int main(int argc, char** argv) {
  bench::Scenario scenario;
  int frames = 1'000'000;
  int entities = 1'000'000;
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
    command.add_flag("--owner-only", scenario.owner_only,
                     "Give each player a changing component that only it may read");
    command.add_option("--scale", scenario.scale, "Multiplies the entities, the clients and the area")
        ->check(CLI::Range(1, 10));
    command.add_option("--threads", scenario.threads, "The server's send_threads")->check(CLI::Range(1, 64));
    CLI::Option* capture = command.add_option("--capture", scenario.capture, "Have the server capture to this file");
    CLI::Option* store = command.add_flag_callback(
        "--store", [&] { scenario.store = (std::filesystem::temp_directory_path() / "bench-store.db").string(); },
        "Have the server save every entity");
    CLI::Option* unkind = command.add_option("--unkind", scenario.unkind, "Make it harder in one way")
                              ->check(CLI::IsMember({"teleports", "crowd", "slow", "writers"}));
    CLI::Option* transport =
        command.add_option("--transport", scenario.transport, "With quic, positions take the latest-wins lane")
            ->check(CLI::IsMember({"tcp", "tls", "quic", "wss"}));
    command.add_flag("--counted", is_counted, "In one process on virtual time, for callgrind")
        ->excludes(capture)
        ->excludes(store)
        ->excludes(transport)
        ->excludes(unkind);
    command.callback([&, name, size] {
      scenario.name = name;
      static_cast<bench::Size&>(scenario) = size;
      scenario.entities *= scenario.scale;
      scenario.clients *= scenario.scale;
      std::optional<bench::CertificateFile> certificate;
      if (scenario.transport != "tcp") scenario.certificate = certificate.emplace("127.0.0.1").path();
      is_verified = is_counted ? bench::run_counted(scenario) : bench::run_replication(scenario);
    });
  };
  add_workload("broadcast", "100 clients see 1,000 moving entities", {1'000, 1, 100});
  add_workload("interest", "200 clients each see a part of 10,000 moving entities", {10'000, 1, 200, 100});
  add_workload("sparse", "10 clients see 100,000 entities, of which 1 in 100 moves", {100'000, 100, 10});
  add_workload("flood", "20 clients see 20,000 moving entities, which is enough to fill a socket",
               {.entities = 20'000, .clients = 20, .most_readers = 2});

  app.add_subcommand("churn", "A client gets 10,000 updates a frame to 100,000 entities")->callback([&] {
    is_verified = bench::run_churn();
  });
  app.add_subcommand("decay", "Entities, events, commands and authority come and go for a long time")
      ->callback([&] { is_verified = bench::run_decay(frames); })
      ->add_option("--frames", frames, "How long")
      ->capture_default_str()
      ->check(CLI::Range(1'000, 100'000'000));
  std::string kept_in;
  app.add_subcommand("seek", "Seeks in captures of a minute and an hour")
      ->callback([&] {
        is_verified = bench::run_seek(kept_in.empty() ? std::filesystem::temp_directory_path().string() : kept_in,
                                      !kept_in.empty());
      })
      ->add_option("--keep", kept_in, "Leave the captures in this folder");

  app.add_subcommand("collision", "100, 1,000 and 10,000 bodies run about among walls, equally crowded")->callback([&] {
    is_verified = bench::run_collision();
  });
  int ticks = 100'000;
  app.add_subcommand("children", "A tick with 10,000 children on resting parents, and with none")
      ->callback([&] { is_verified = bench::run_children(ticks); })
      ->add_option("--ticks", ticks, "How many to measure")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000));
  int seconds = 60;
  app.add_subcommand("age",
                     "How old the arena's positions are over tcp:// and quic://, at 5% loss and a 100 ms round trip")
      ->callback([&] { is_verified = bench::run_age(std::chrono::seconds{seconds}); })
      ->add_option("--seconds", seconds, "How long")
      ->capture_default_str()
      ->check(CLI::Range(1, 3600));
  app.add_subcommand("start-up", "Opens a store, and two with a tenth and a hundredth of its entities")
      ->callback([&] { is_verified = bench::run_start_up(std::filesystem::temp_directory_path(), entities); })
      ->add_option("--entities", entities, "How many")
      ->capture_default_str()
      ->check(CLI::Range(100, 10'000'000));
  bench::Burst burst;
  CLI::App& joins = *app.add_subcommand("burst", "1,000 clients join at once");
  joins.callback([&] { is_verified = bench::run_burst(burst); });
  joins.add_option("--clients", burst.clients, "How many")->capture_default_str()->check(CLI::Range(1, 4000));
  joins.add_option("--transport", burst.transport)
      ->capture_default_str()
      ->check(CLI::IsMember({"tcp", "tls", "quic", "wss"}));
  joins.add_option("--max-handshake-ms", burst.max_handshake_ms, "The server's max_handshake_time")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  bench::Rooms rooms;
  CLI::App& matches = *app.add_subcommand("rooms", "500 rooms each have 4 clients and 50 moving entities");
  matches.callback([&] { is_verified = bench::run_rooms(rooms); });
  matches.add_option("--rooms", rooms.count, "How many")->capture_default_str()->check(CLI::Range(2, 1000));
  matches.add_option("--ticks", rooms.ticks, "How many to measure")
      ->capture_default_str()
      ->check(CLI::Range(20, 100'000));
  bench::SharedWorld world;
  CLI::App& shared = *app.add_subcommand("world", "Servers share a world that has one `interest` for each of them");
  shared.callback([&] { is_verified = bench::run_world(world); });
  shared.add_option("--servers", world.servers, "How many")->capture_default_str()->check(CLI::Range(1, 16));
  shared.add_option("--entities", world.entities, "For each server, with a client for every 50")
      ->capture_default_str()
      ->check(CLI::Range(500, 100'000));
  shared.add_option("--ticks", world.ticks, "How many to measure")
      ->capture_default_str()
      ->check(CLI::Range(20, 100'000));
  shared.add_option("--cell-size", world.cell_size)->capture_default_str()->check(CLI::Range(10.0, 200.0));
  shared.add_flag("--scattered", world.scattered, "Start players anywhere, and not in their own server's cells");
  shared.add_option("--cluster", world.cluster, "The URL of NATS. tools/bench/world.sh gives these four")->required();
  shared.add_option("--store", world.store, "The URL of an empty PostgreSQL database")->required();
  shared.add_option("--nats-process", world.nats_process, "Its id, to measure its CPU")->required();
  shared.add_option("--postgres-process", world.postgres_process)->required();

  try {
    mayfly::detail::raise_descriptor_limit();
    app.parse(argc, argv);
    return is_verified ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
