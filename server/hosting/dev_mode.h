#pragma once

#include "mayfly/server.h"

namespace mayfly::detail {

/// Fails if any URL is not on loopback.
Result<> check_dev_urls(std::string_view url_list);

/// Applies --dev to the options, after calling check_dev_urls().
Result<> trust_everyone(ServerOptions& options);

}  // namespace mayfly::detail
