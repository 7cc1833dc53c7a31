#pragma once

#include <functional>
#include <string>

#include "mayfly/client.h"

namespace mayfly {

/// A program's defaults, which its flags override.
struct WorkerOptions {
  /// For --help.
  std::string description{};
  /// Unless it has a join payload, the worker asks for its name and the attribute "worker", which --dev grants.
  ClientOptions client = ClientOptions();  // With braces, GCC 12 gives a false warning wherever this is made.
};

/// Gives a worker its systems.
using SetUpWorker = std::function<void(Client& worker)>;

/// All of a worker's `main`: it reads the URL, name, token and trust from the flags, works until the connection ends or
/// a signal has made it hand everything over, and returns the exit status. It fails if the server does not make it a
/// worker.
[[nodiscard]] int work(int argc, const char* const* argv, const Schema& schema, const SetUpWorker& set_up,
                       WorkerOptions defaults = {});

}  // namespace mayfly
