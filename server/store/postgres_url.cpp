#include "postgres_url.h"

#include <libpq-fe.h>

#include <cstdlib>
#include <memory>
#include <sstream>

#include "net/address.h"

namespace mayfly::detail {
namespace {

bool are_local(const char* host_list) {
  std::istringstream hosts(host_list != nullptr ? host_list : "");
  for (std::string host; std::getline(hosts, host, ',');) {
    if (!host.empty() && !host.starts_with('/') && !host.starts_with('@') && !is_loopback(host)) return false;
  }
  return true;
}

}  // namespace

Result<PostgresUrl> PostgresUrl::parse(const std::string& text) {
  const Error has_password{ErrorCode::InvalidArgument,
                           "the store's URL must not hold a password: give --store-password-file or "
                           "--store-password-variable"};
  PostgresUrl url{"postgresql" + text.substr(text.find("://")), /*is_local=*/true};
  // libpq reads a password with an unescaped slash as a port and a database.
  if (const std::size_t at = url.text.rfind('@'); at != std::string::npos && url.text.find(':', 11) < at)
    return has_password;
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.text.c_str(), nullptr), PQconninfoFree);
  if (!options) {
    return Error{ErrorCode::InvalidArgument,
                 "the store's URL is not one that libpq reads, as in postgresql://USER@HOST:5432/DATABASE"};
  }
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    const std::string_view keyword = option->keyword;
    if (keyword.ends_with("password") && option->val != nullptr) return has_password;
    if (keyword != "host" && keyword != "hostaddr") continue;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets any
    url.is_local = url.is_local && are_local(option->val != nullptr ? option->val : std::getenv(option->envvar));
  }
  return url;
}

}  // namespace mayfly::detail
