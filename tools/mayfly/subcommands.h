#pragma once

#include <iosfwd>

#include "bots/bot_options.h"
#include "captures/commands.h"
#include "dynamic/schema_files.h"
#include "flags/exit_status.h"
#include "mayfly/server.h"
#include "mayfly/token.h"
#include "watch/watch_options.h"

// The subcommands, each of which returns the exit status.
namespace mayfly::tool {

using detail::report;
using detail::usage_status;

int watch(const WatchOptions& options);
int console(const WatchOptions& options);
int run_bots(const BotOptions& options, bool as_json);

struct InspectOptions {
  /// A capture, or a server's URL.
  std::string source;
  std::string listen{"127.0.0.1:8080"};
  /// In a client's capture, a name or a number.
  std::string connection;
  ClientOptions client;
};

/// Until SIGINT or SIGTERM.
int inspect(const InspectOptions& options);

int check_schemas(const detail::SchemaFiles& old_files, const detail::SchemaFiles& new_files, std::ostream& out,
                  std::ostream& errors);

struct CertificateOrder {
  std::vector<std::string> hosts{"localhost", "127.0.0.1", "::1"};
  std::string certificate_file{"cert.pem"};
  std::string key_file{"key.pem"};
  int days = 90;
};

int write_certificate(const CertificateOrder& order);
/// Each "{n}" in the subject becomes the token's number, from 1.
int print_tokens(const KeySource& key, const TokenClaims& claims, std::uint64_t count);

/// Gives a command the standard streams, and reports what it throws.
int run_on_captures(const std::function<int(const Terminal&)>& command, int failure_status = 1);
/// Until SIGINT or SIGTERM.
void serve(const Excerpt& excerpt, const ServerOptions& options, double speed, const Terminal& terminal);

}  // namespace mayfly::tool
