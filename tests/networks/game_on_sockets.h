#pragma once

#include <list>
#include <optional>

#include "net/url.h"
#include "networks/waiting.h"
#include "support/keys.h"
#include "support/story.h"

namespace mayfly::test {

/// A server and its clients on real sockets. The parameter is a URL's scheme.
class GameOnSockets : public ::testing::TestWithParam<std::string> {
 protected:
  /// `hosts` are as in a URL.
  Result<> listen(const std::vector<std::string>& hosts, std::uint16_t at_port = 0) {
    ServerOptions options = keys.over(GetParam(), {.logger = Log::silent()});
    options.url.clear();
    for (const std::string& host : hosts) options.url += (options.url.empty() ? "" : ",") + url_of(host, at_port);
    options.allow_insecure = true;
    options.timeout = long_timeout;
    Result<> listening = server.emplace(game::schema(), options).listen();
    if (listening) port = detail::Url::parse_list(server->url())->front().port;
    return listening;
  }

  Client& connect(const std::string& host) {
    ClientOptions options{.url = url_of(host, port), .logger = Log::silent()};
    if (GetParam() != "tcp") options.trust.fingerprint = keys.fingerprint;
    options.allow_insecure = true;
    options.timeout = long_timeout;
    Client& client = clients.emplace_back(game::schema(), options);
    EXPECT_TRUE(client.connect());
    return client;
  }

  bool joins(const std::string& host) {
    Client& client = connect(host);
    run_until([&] { return client.synchronized() || client.state() == ClientState::Disconnected; });
    return client.synchronized();
  }

  bool run_until(const std::function<bool()>& done) {
    return eventually(done, [this] {
      if (server) {
        server->wait(1ms);
        server->step();
      }
      for (Client& client : clients) client.step();
    });
  }

  static std::string url_of(const std::string& host, std::uint16_t at_port) {
    return GetParam() + "://" + host + ":" + std::to_string(at_port);
  }

  /// Longer than a test waits, so that no timeout can be what makes it pass.
  static constexpr Duration long_timeout = 60s;

  Keys keys;
  std::optional<Server> server;
  std::uint16_t port = 1;
  std::list<Client> clients;
};

#define RUN_ON_EACH_SCHEME(suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(Networks, suite, ::testing::Values(MAYFLY_TRANSPORTS), \
                           [](const auto& test) { return test.param; })

}  // namespace mayfly::test
