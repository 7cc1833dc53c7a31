// Puts the C library's clients on a ScriptedNetwork, for the adapters in C and C#.

#include <iostream>
#include <optional>

#include "c/api_client.h"
#include "conformance/adapters/scripted_network.h"

namespace {

std::optional<mayfly::conformance::ScriptedNetwork> network;

}  // namespace

/// Call it before creating a client, once the last has been destroyed.
extern "C" void conformance_reset_network() {
  network.emplace(std::cout);
  mayfly::detail::make_client_environment = [] {
    return mayfly::detail::ClientEnvironment{network->make_network(), network->make_clock()};
  };
}

/// Returns 0 unless the line is about time or a link.
extern "C" int conformance_run_network_line(const char* line) {
  return network && network->execute(mayfly::conformance::words_of(line)) ? 1 : 0;
}

extern "C" void conformance_flush() { std::cout.flush(); }
