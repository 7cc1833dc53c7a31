#pragma once

#include <iosfwd>

#include "bots/swarm_options.h"
#include "captures/capture_commands.h"
#include "dynamic/schema_files.h"
#include "watch_options.h"

// The subcommands, each of which returns the exit status.
namespace mayfly::tool {

inline constexpr int usage_status = 2;

int watch(const WatchOptions& options);
int console(const WatchOptions& options);
int run_bots(const SwarmOptions& options, bool as_json);

int check_schemas(const detail::SchemaFiles& old_files, const detail::SchemaFiles& new_files, std::ostream& out,
                  std::ostream& errors);

/// Gives a command the standard streams, and reports what it throws.
int run_on_captures(const std::function<int(const Terminal&)>& command, int failure_status = 1);
/// Until SIGINT or SIGTERM.
void serve(const Excerpt& excerpt, const std::string& url, double speed, const Terminal& terminal);

}  // namespace mayfly::tool
