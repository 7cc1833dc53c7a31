// The URLs of NATS and PostgreSQL, whose passwords must never be quoted.

#include "fuzz/fuzz.h"
#include "net/nats_url.h"
#include "store/postgres_url.h"

namespace mayfly::fuzz {

std::vector<std::string> examples() {
  return {"nats://127.0.0.1:4222,nats://[::1]", "tls://game:hunter2@nats.example:4222",
          "postgresql://game@db.example:5432/world?sslmode=verify-full",
          "postgres:///world?host=/tmp&password=hunter2"};
}

void try_input(std::string_view input) {
  const std::string text(input);
  const auto nats = detail::parse_nats_urls(text);
  require(nats || nats.error().message.find("hunter2") == std::string::npos, "an error quotes no password");
  if (!detail::is_postgres_url(text)) return;
  const auto postgres = detail::PostgresUrl::parse(text);
  require(postgres || postgres.error().message.find("hunter2") == std::string::npos, "an error quotes no password");
}

}  // namespace mayfly::fuzz
