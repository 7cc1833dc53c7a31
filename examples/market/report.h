#pragma once

#include <mayfly/common.h>

#include <ostream>

namespace market {

// Prints the market as this world knows it.
void report(const mayfly::World& world, std::ostream& out);

}  // namespace market
