#pragma once

#include "shared.h"

namespace mayfly::tool {

inline void add_cert_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<CertificateOptions>();
  CertificateOptions& options = *given;
  CLI::App& command =
      *app.add_subcommand("cert", "Make a self-signed certificate for development, and print its fingerprint");
  command.add_option("HOST", options.hosts, "The names and addresses that it is for")->capture_default_str();
  command.add_option("--cert-file", options.certificate_file, "The file to create for it")->capture_default_str();
  command.add_option("--key-file", options.key_file, "The file to create for its private key")->capture_default_str();
  command.add_option("--days", options.days, "How long it is valid")
      ->transform(flags::whole_between(1, 36500))
      ->capture_default_str();
  on_choice(command, chosen, [given] { return write_certificate(*given); });
}

struct TokenCommandOptions {
  KeySource key;
  TokenClaims claims;
  std::uint64_t count = 1;
};

inline void add_token_command(CLI::App& app, Chosen& chosen) {
  const auto given = std::make_shared<TokenCommandOptions>();
  TokenCommandOptions& options = *given;
  CLI::App& command = *app.add_subcommand("token", "Print a JSON Web Token for a client");
  command.add_option("NAME", options.claims.identity.name, "The client's name; {n} is the token's number")->required();
  command.add_option("--audience", options.claims.audience, "As the server has it")->required();
  flags::add_key(command, "--token-key", options.key, "an HS256 secret, or a private key for ES256, RS256 or EdDSA");
  add_list(command, "--attribute", options.claims.identity.attributes, "An attribute that it grants, such as worker");
  const auto set_lifetime = [&options](std::int64_t seconds) {
    options.claims.lifetime = std::chrono::seconds{seconds};
  };
  command.add_option_function<std::int64_t>("--seconds", set_lifetime, "How long it can be used to connect")
      ->transform(flags::whole_between(1, 1000000000))
      ->default_str(std::to_string(options.claims.lifetime.count()));
  command.add_option("--count", options.count, "How many, one on each line")->transform(positive);
  on_choice(command, chosen, [given] { return print_tokens(given->key, given->claims, given->count); });
}

}  // namespace mayfly::tool
