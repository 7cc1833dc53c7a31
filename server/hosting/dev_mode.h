#pragma once

#include "mayfly/server.h"

namespace mayfly::detail {

/// Refuses a URL beyond loopback.
Result<> check_dev_urls(std::string_view url_list);

/// What --dev does, after that check.
Result<> trust_everyone(ServerOptions& options);

}  // namespace mayfly::detail
