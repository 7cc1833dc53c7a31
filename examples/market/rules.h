#pragma once

#include <mayfly/server.h>

namespace market {

// Makes a server a market. Call it once the store is open.
void add_rules(mayfly::Server& server);

}  // namespace market
