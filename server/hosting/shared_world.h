#pragma once

#include "mayfly/hosting_options.h"
#include "zone/join_world.h"

namespace mayfly::detail {

/// Connects a new server to PostgreSQL and NATS, and joins the world that they hold. It waits while another server is
/// setting that world up.
Result<WorldMember*> join_shared_world(Server& server, const HostingOptions& options);

}  // namespace mayfly::detail
