#pragma once

#include <functional>
#include <string>

#include "mayfly/client.h"

namespace mayfly {

/// A program's defaults, which its flags override.
struct WorkerOptions {
  /// For --help.
  std::string description{};
  /// Without a join payload, the worker requests a name and the attribute "worker", which a server with --dev grants.
  ClientOptions client = ClientOptions();  // With braces, GCC 12 gives a false warning wherever this is constructed.
  /// How long to keep trying to connect, at first and each time that the server is lost.
  Duration retry_for{std::chrono::seconds{60}};
};

/// Adds the worker's systems.
using SetUpWorker = std::function<void(Client& worker)>;

/// A complete `main` for a worker. It reads the URL, name, token and TLS trust from the flags, and runs until the
/// server shuts down or cannot be reached for `retry_for`, or until it has handed over its authority after a signal.
/// Returns the exit status, which is a failure if the server does not grant the attribute "worker".
[[nodiscard]] int work(int argc, const char* const* argv, const Schema& schema, const SetUpWorker& set_up,
                       WorkerOptions defaults = {});

}  // namespace mayfly
