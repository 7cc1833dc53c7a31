#pragma once

#include <string>
#include <string_view>

#include "base/letter_case.h"
#include "mayfly/core/result.h"

namespace mayfly::detail {

[[nodiscard]] inline bool is_postgres_url(std::string_view store) {
  const std::string scheme = lower_case(store.substr(0, store.find("://")));
  return scheme.size() != store.size() && (scheme == "postgresql" || scheme == "postgres");
}

struct PostgresUrl {
  /// Refuses a URL that holds a password. An error never quotes the URL.
  static Result<PostgresUrl> parse(const std::string& text);

  std::string text;
  /// Whether every host is a Unix socket or on loopback.
  bool is_local;
};

}  // namespace mayfly::detail
