#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "bot.h"

using namespace std::chrono_literals;

int main(int argc, char** argv) {
  std::vector<std::string> hosts;
  int count = 12;
  std::filesystem::path tokens;
  // A bot gives a dead host up quickly, since another will do.
  mayfly::ClientOptions options{.timeout = 2s, .reconnect_for = {}, .handle_signals = false};

  CLI::App app{"Shops and plays matches as bot1, bot2 and so on, until it gets SIGINT or SIGTERM"};
  app.add_option("URL", hosts, "The hosts")->required();
  app.add_option("--count", count, "How many bots")->capture_default_str()->check(CLI::Range(1, 1000));
  app.add_option("--tokens", tokens, "A folder with NAME.token for each bot")->check(CLI::ExistingDirectory);
  app.add_option("--trust", options.trust.authority_file, "PEM certificates to trust, in place of the system's");
  app.add_option("--server-name", options.trust.server_name, "The name that the hosts' certificate must have");
  CLI11_PARSE(app, argc, argv);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::vector<std::jthread> bots;
  for (int number = 1; number <= count; ++number) {
    const std::string name = options.join_payload = "bot" + std::to_string(number);
    if (!tokens.empty()) std::ifstream(tokens / (name + ".token")) >> options.token;
    bots.emplace_back([=](const std::stop_token& stop) { fleet::Bot(name, hosts, options).run(stop); });
  }
  int received = 0;
  sigwait(&signals, &received);
  for (std::jthread& bot : bots) bot.request_stop();
}
