#pragma once

#include <iosfwd>

#include "bots/bot_options.h"
#include "captures/commands.h"
#include "flags/exit_status.h"
#include "inspector/inspect.h"
#include "json/schema_files.h"
#include "mayfly/token.h"
#include "watch/watch_options.h"

// The subcommands, each of which returns the exit status.
namespace mayfly::tool {

using detail::report;
using detail::usage_status;

int check_schemas(const detail::SchemaFiles& old_files, const detail::SchemaFiles& new_files, std::ostream& out,
                  std::ostream& errors);

int list_rooms(const ClientOptions& options, const RoomQuery& query);
int create_room(const ClientOptions& options, const RoomRequest& request);

struct CertificateOptions {
  std::vector<std::string> hosts{"localhost", "127.0.0.1", "::1"};
  std::string certificate_file{"cert.pem"};
  std::string key_file{"key.pem"};
  int days = 90;
};

int write_certificate(const CertificateOptions& options);
/// Each "{n}" in the subject becomes the token's number, from 1.
int print_tokens(const KeySource& key, const TokenClaims& claims, std::uint64_t count);

}  // namespace mayfly::tool
