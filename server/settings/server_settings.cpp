#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "flags/flags.h"
#include "net/nats_url.h"
#include "net/url.h"
#include "platform/signals.h"
#include "protocol/precision.h"
#include "settings_table.h"
#include "store/postgres_url.h"

namespace mayfly::detail {
namespace {

std::string check_url(const std::string& text) {
  const auto url = Url::parse_list(text);
  return url ? "" : url.error().message;
}

std::string check_address(const std::string& text) {
  const auto url = Url::parse_address(text);
  return text.empty() || url ? "" : url.error().message;
}

std::string check_store(const std::string& text) {
  if (text.find("://") != std::string::npos && !is_postgres_url(text)) return "expected a file, or a postgresql:// URL";
  const Result<PostgresUrl> url = is_postgres_url(text) ? PostgresUrl::parse(text) : PostgresUrl{};
  return url ? "" : url.error().message;
}

std::string check_cluster(const std::string& text) {
  const Result<std::vector<NatsUrl>> urls = text.empty() ? std::vector<NatsUrl>() : parse_nats_urls(text);
  return urls ? "" : urls.error().message;
}

std::string check_precision(const std::string& text) {
  return is_position_precision(std::strtod(text.c_str(), nullptr)) ? "" : "expected 0, or a number from 1e-9 to 1e9";
}

void add_basics(CLI::App& app, HostingOptions& hosting) {
  ServerOptions& options = hosting.server;
  app.add_option("--listen", options.url, "Where to listen, with commas between several; port 0 takes any free one")
      ->check(check_url)
      ->capture_default_str();
  app.add_option("--world", hosting.world_file,
                 "A JSON file of the entities to start with; the Persistent ones only if the store is new")
      ->capture_default_str();
  flags::add_switch(app, "--dev", hosting.dev, "Let each client choose its name and attributes; loopback only");
  const std::map<std::string, SecondLogin> policies{
      {"replace", SecondLogin::Replace}, {"refuse", SecondLogin::Refuse}, {"allow", SecondLogin::Allow}};
  app.add_option_function<std::string>(
         "--second-login", [&options, policies](const std::string& name) { options.second_login = policies.at(name); },
         "What to do when a connected identity connects again")
      ->transform(CLI::IsMember(policies, CLI::ignore_case))
      ->default_str(
          std::ranges::find(policies, options.second_login, [](const auto& policy) { return policy.second; })->first);
  app.add_option("--tick-rate", options.loop.frames_per_second, "Ticks a second")
      ->check(flags::number_from("1", "1000"))
      ->capture_default_str();
  app.add_option("--position-precision", options.position_precision, "Of mayfly.Position; 0 is exact")
      ->check(check_precision)
      ->capture_default_str();
  app.add_option("--bytes-per-tick", options.bytes_per_tick, "Each client's budget; 0 is none")
      ->transform(flags::whole_from(0))
      ->capture_default_str();
  app.add_option("--send-threads", options.send_threads, "How many threads gather and write clients' ticks")
      ->transform(flags::whole_between(1, 256))
      ->capture_default_str();
  app.add_option("--interest-cell-size", options.interest_cell_size, "About half of a usual query's radius is best")
      ->check(flags::number_from("1e-9", "1e9"))
      ->capture_default_str();
  app.add_option("--catch-up-rate", options.catch_up_rate, "Entities a second, for all who are joining")
      ->transform(flags::whole_from(1))
      ->capture_default_str();
  flags::add_duration(app, "--timeout", options.timeout, "Seconds of silence after which a link is dead", "0.5");
  flags::add_duration(app, "--worker-timeout", options.worker_timeout,
                      "Seconds after which a stalled worker loses its authority", "0.5");
  flags::add_duration(app, "--handover-timeout", options.handover_timeout, "Seconds that a holder has to let go",
                      "0.001");
  app.add_option_function<std::uint64_t>(
         "--seed", [&options](std::uint64_t seed) { options.seed = seed; },
         "For the game's random numbers; random by default")
      ->transform(flags::whole_between(0, INT64_MAX));
}

void add_recording(CLI::App& app, HostingOptions& options) {
  const std::string group = "Store and capture";
  CaptureOptions& capture = options.server.capture;
  app.add_option("--store", options.store.file,
                 "Keep the Persistent entities in this SQLite file, or postgresql://USER@HOST/DATABASE")
      ->check(check_store)
      ->capture_default_str()
      ->group(group);
  flags::add_duration(app, "--commit-period", options.store.commit_period, "Seconds between its commits")->group(group);
  app.add_option("--capture", capture.file, "Record the session to this file; {time} becomes that of the start")
      ->capture_default_str()
      ->group(group);
  const auto keep = [&capture](std::size_t seconds) {
    capture.keep_last = std::chrono::seconds{seconds};
    capture.save_signal = flight_recorder_signal().number;
  };
  CLI::Option* flight_recorder =
      app.add_option_function<std::size_t>("--flight-recorder", keep,
                                           "Keep this many seconds in memory, and save them as a capture on " +
                                               std::string(flight_recorder_signal().name))
          ->transform(flags::whole_between(1, 86'400))
          ->group(group);
  app.add_option("--flight-folder", capture.save_folder, "Where those are saved, if not in the working folder")
      ->check(CLI::ExistingDirectory)
      ->needs(flight_recorder)
      ->group(group);
}

void add_operation(CLI::App& app, HostingOptions& options) {
  const std::string group = "Operation";
  app.add_option("--admin", options.admin.address, "HOST:PORT for /healthz, /readyz and /metrics")
      ->check(check_address)
      ->capture_default_str()
      ->group(group);
  flags::add_key(app, "--admin-token", options.admin.token, "the token that /metrics requires", group);
  flags::add_duration(app, "--stall-limit", options.stall_limit, "Seconds without a tick after which it is unhealthy",
                      "0.1")
      ->group(group);
  flags::add_duration(app, "--drain-time", options.drain_time, "Seconds that players may stay after SIGTERM")
      ->group(group);
  app.add_option("--log-format", options.log_format)
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
      ->capture_default_str()
      ->group(group);
  app.add_option("--log-level", options.log_level)
      ->transform(CLI::IsMember({"debug", "info", "warning", "error", "off"}, CLI::ignore_case))
      ->default_str(options.log_level.empty() ? "info" : options.log_level)
      ->group(group);
}

void add_cluster(CLI::App& app, HostingOptions& options) {
  const std::string group = "Cluster";
  ClusterOptions& cluster = options.rooms.cluster;
  app.add_option("--cluster", cluster.url,
                 "Share rooms or a world through NATS, as in nats://127.0.0.1:4222 or tls://USER@HOST:4222")
      ->check(check_cluster)
      ->capture_default_str()
      ->group(group);
  flags::add_key(app, "--cluster-password", cluster.password, "NATS's password or token", group);
  app.add_option("--cluster-trust", cluster.authority_file,
                 "PEM certificates to trust for NATS, in place of the system's")
      ->capture_default_str()
      ->group(group);
  app.add_option("--public-url", cluster.public_url, "Where the cluster's other hosts send clients for this one")
      ->check([](const std::string& text) { return text.empty() ? "" : check_url(text); })
      ->capture_default_str()
      ->group(group);
  const auto add_number = [&](const char* flag, double& number, const char* help, const char* most) {
    app.add_option(flag, number, help)->check(flags::number_from("0", most))->capture_default_str()->group(group);
  };
  CellOptions& cells = options.cells;
  add_number("--cell-size", cells.size, "Share one world with the cluster's other servers, in cells of this size",
             "1e12");
  app.add_option("--cell-border", cells.border, "How many cells beyond its own a server has copies of")
      ->transform(flags::whole_between(1, 1000))
      ->capture_default_str()
      ->group(group);
  add_number("--cell-margin", cells.margin, "How far past a border an entity is handed over, as a fraction of a cell",
             "0.5");
  flags::add_duration(app, "--cell-lease", cells.lease, "Seconds that a silent server keeps its cells", "1", "3600")
      ->group(group);
}

}  // namespace

void add_server_settings(CLI::App& app, HostingOptions& options) {
  add_basics(app, options);
  add_recording(app, options);
  add_operation(app, options);
  flags::add_server_flags(app, options.server);
  flags::add_limit_flags(app, options.server);
}

void add_replaceable_settings(CLI::App& app, HostingOptions& options) {
  const std::string store = "Store and capture";
  flags::add_key(app, "--store-password", options.store.password, "PostgreSQL's password", store);
  flags::add_duration(app, "--lease", options.store.lease,
                      "Seconds that a silent process keeps its entities in PostgreSQL", "1", "3600")
      ->group(store);
  const auto add_text = [&app](const char* flag, std::string& text, const char* help) {
    app.add_option(flag, text, help)->capture_default_str()->group("Security");
  };
  TokenPolicy& tokens = options.server.tokens;
  add_text("--jwks", tokens.jwks, "A file or an https:// URL with the JSON Web Key Set of an identity provider");
  add_text("--issuer", tokens.issuer, "Whom tokens must be from");
  add_text("--attributes-claim", tokens.attributes_claim,
           "The claim with a client's attributes, as in realm_access.roles");
  flags::add_websocket_flags(app, options.server.websocket);
  flags::add_duration(app, "--allocation-timeout", options.allocation_timeout,
                      "Under Agones, seconds that an allocated server waits to be used; 0 is for ever")
      ->group("Operation");
  add_cluster(app, options);
}

void SettingsTable::add_room_settings(HostingOptions& options) {
  const std::string group = "Rooms";
  CLI::App& app = *app_;
  RoomOptions& rooms = options.rooms;
  const auto add_count = [&](const char* flag, auto& count, const char* help, std::int64_t least, std::int64_t most) {
    app.add_option(flag, count, help)
        ->transform(flags::whole_between(least, most))
        ->capture_default_str()
        ->group(group);
  };
  add_count("--room-threads", rooms.threads, "How many threads step the rooms; 0 is one for each core", 0, 1024);
  add_count("--max-rooms", rooms.max_rooms, "On this host", 1, INT32_MAX);
  add_count("--max-rooms-per-identity", rooms.max_rooms_per_identity, "Running rooms that one client has created", 1,
            INT32_MAX);
  const auto add_time = [&](const char* flag, Duration& time, const char* help) {
    flags::add_duration(app, flag, time, help, "0.5")->group(group);
  };
  add_time("--reservation-time", rooms.reservation_time, "Seconds that a reservation lasts unless it is renewed");
  add_time("--longest-reservation", rooms.longest_reservation, "Seconds that it lasts if it is");
  add_time("--hang-limit", rooms.hang_limit, "Seconds in one step after which a room is given up");
}

}  // namespace mayfly::detail
