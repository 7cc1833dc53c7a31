#include <mayfly/client.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <thread>
#include <utility>

#include "certificate_file.h"
#include "figures.h"
#include "process.h"
#include "runs.h"
#include "stage.h"

namespace bench {
namespace {

/// The world is small and does not change, so that the figures show the cost of joining.
constexpr std::size_t burst_entity_count = 100;

struct AllDialled {};

struct BurstOutcome {
  int joined = 0;
  /// Those of `joined` that hold the server's world.
  int correct = 0;
};

/// Returns false once the client has joined or failed.
bool continue_joining(mayfly::Client& client, BurstOutcome& outcome) {
  client.wait({});
  client.begin_frame();
  const bool has_failed = client.world().query<mayfly::Disconnected>().count() != 0;
  client.end_frame();
  if (!client.synchronized()) return !has_failed;
  ++outcome.joined;
  if (client.world().query<mayfly::Position>().count() == burst_entity_count) ++outcome.correct;
  return false;
}

void run_burst_clients(int count, const std::string& certificate, const Channel& server) {
  mayfly::ClientOptions options;
  options.url = server.receive<Listening>().url.data();
  options.trust.authority_file = certificate;
  std::deque<mayfly::Client> clients;
  std::vector<mayfly::Client*> joining;
  while (std::ssize(clients) < count) joining.push_back(&clients.emplace_back(schema(), options));
  for (mayfly::Client& client : clients) require(client.connect());
  for (mayfly::Client& client : clients) client.wait({});
  server.send(AllDialled{});

  BurstOutcome outcome;
  while (!joining.empty()) {
    std::erase_if(joining, [&outcome](mayfly::Client* client) { return !continue_joining(*client, outcome); });
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  server.send(outcome);
  // The clients stay connected until the server has finished measuring.
  std::ignore = server.receive<AllDialled>();
}

}  // namespace

bool run_burst(const Burst& burst) {
  using std::chrono::steady_clock;
  const CertificateFile certificate("127.0.0.1");
  const ChildProcess process(
      [&](const Channel& server) { run_burst_clients(burst.clients, certificate.path(), server); });
  const Channel clients = process.channel();

  Scenario scenario;
  scenario.transport = burst.transport;
  if (burst.transport != "tcp") scenario.certificate = certificate.path();
  mayfly::ServerOptions options = quietly(Stage::options_for(scenario));
  options.limits.max_handshake_time = std::chrono::milliseconds{burst.max_handshake_ms};
  mayfly::Server server(schema(), std::move(options));
  for (std::size_t index = 0; index < burst_entity_count; ++index) server.world().spawn(mayfly::Position{});
  require(server.listen());
  clients.send(Listening::at(server.url()));
  // One process dials more slowly than many machines would, so the server starts once every client is waiting.
  std::ignore = clients.receive<AllDialled>();

  const steady_clock::time_point started = steady_clock::now();
  const double process_started_ms = process_cpu_ms();
  steady_clock::time_point last_join = started;
  std::size_t admitted = 0;
  std::vector<double> frame_ms;
  std::vector<double> period_ms;
  std::optional<BurstOutcome> outcome;
  for (steady_clock::time_point next_tick = started; !outcome; outcome = clients.poll<BurstOutcome>()) {
    const double tick_started_ms = thread_cpu_ms();
    server.begin_frame();
    const std::size_t newcomers = server.world().query<mayfly::Connected>().count();
    server.end_frame();
    admitted += newcomers;
    if (newcomers != 0) last_join = steady_clock::now();
    frame_ms.push_back(thread_cpu_ms() - tick_started_ms);
    next_tick = std::max(next_tick + tick_period, steady_clock::now());
    server.wait(next_tick - steady_clock::now());
    period_ms.push_back(thread_cpu_ms() - tick_started_ms);
  }

  Figures figures("burst");
  figures.add("transport", '"' + burst.transport + '"');
  figures.add("clients", burst.clients);
  figures.add("joined", outcome->joined);
  figures.add("lastJoinMs", in_milliseconds(last_join - started), 0);
  figures.add("ticks", frame_ms.size());
  // A period is a frame and the wait that follows it.
  figures.add("frameCpuMsP99", percentile(frame_ms, 0.99), 2);
  figures.add("frameCpuMsMax", std::ranges::max(frame_ms), 2);
  figures.add("periodCpuMsP99", percentile(period_ms, 0.99), 2);
  figures.add("periodCpuMsMax", std::ranges::max(period_ms), 2);
  figures.add("tickThreadCpuMs", std::reduce(period_ms.begin(), period_ms.end()), 0);
  figures.add("serverCpuMs", process_cpu_ms() - process_started_ms, 0);
  return figures.print(outcome->correct == outcome->joined && std::cmp_equal(admitted, outcome->joined));
}

}  // namespace bench
