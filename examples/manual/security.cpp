#include <mayfly/client.h>
#include <mayfly/server.h>

#include <string>

#include "game.mayfly.h"

namespace game::security_page {

mayfly::Result<> serve() {
  mayfly::Server server{game::schema(),
                        {.url = "tls://0.0.0.0:7777",
                         .tls = {.certificate_file = "cert.pem", .key = {.file = "key.pem"}},
                         .tokens = {.keys = {{.variable = "TOKEN_SECRET"}}, .audience = "arena"}}};
  return server.run();
}

mayfly::Result<> play(const std::string& token_from_your_backend) {
  mayfly::Client client{game::schema(), {.url = "tls://play.example.com:7777", .token = token_from_your_backend}};
  return client.run();
}

}  // namespace game::security_page
