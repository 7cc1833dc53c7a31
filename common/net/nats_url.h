#pragma once

#include <string>
#include <vector>

#include "url.h"

namespace mayfly::detail {

struct NatsUrl {
  /// Its scheme is nats or tls.
  Url url;
  std::string user;
};

/// Parses one or more URLs separated by commas, and refuses any that holds a password. An error never quotes them.
Result<std::vector<NatsUrl>> parse_nats_urls(const std::string& url_list);

}  // namespace mayfly::detail
