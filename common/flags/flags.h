#pragma once

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdlib>
#include <string>

#include "base/parse_number.h"
#include "mayfly/core/rooms.h"
#include "mayfly/transport/link_conditions.h"
#include "mayfly/transport/security.h"
#include "net/keys.h"
#include "platform/process.h"

// The flags that Mayfly's programs share. Keys and tokens are never arguments, since other users can list those.
namespace mayfly::flags {

/// For main(): sets up the standard streams, and parses the arguments as UTF-8. Throws CLI::ParseError.
inline void parse(CLI::App& app, int argc, const char* const* argv) {
  detail::use_utf8_streams();
  const std::vector<std::string> arguments = detail::utf8_arguments(argc, argv);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  app.parse(argc, pointers.data());
}

/// CLI11 by itself reads 010 as 8, and -1 as a huge number.
inline CLI::Validator whole_from(std::uint64_t least) {
  const auto rewrite = [least](std::string& text) -> std::string {
    const auto number = detail::parse_number<std::uint64_t>(text);
    if (!number || *number < least) {
      return "expected a whole number" + (least == 0 ? "" : " from " + std::to_string(least) + " up") + ", but found " +
             text;
    }
    text = std::to_string(*number);
    return {};
  };
  return {rewrite, ""};
}

inline CLI::Validator whole_between(std::int64_t least, std::int64_t most) {
  const auto rewrite = [least, most](std::string& text) -> std::string {
    const auto number = detail::parse_number<std::int64_t>(text);
    if (!number || *number < least || *number > most) {
      return "expected a whole number from " + std::to_string(least) + " to " + std::to_string(most) + ", but found " +
             text;
    }
    text = std::to_string(*number);
    return {};
  };
  return {rewrite, ""};
}

/// CLI::Range would accept NaN.
inline CLI::Validator number_from(const std::string& least, const std::string& most) {
  const auto check = [=](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    return number >= std::stod(least) && number <= std::stod(most) ? ""
                                                                   : "expected a number from " + least + " to " + most;
  };
  return {check, ""};
}

inline std::string one_word(const std::string& text) {
  return text.empty() || text.find_first_of(" \t\n\v\f\r") != std::string::npos ? "expected one word" : "";
}

inline std::string not_empty(const std::string& text) { return text.empty() ? "expected some text" : ""; }

/// `Unit` is the flag's unit as a ratio of a second, such as std::milli.
template <class Unit = std::ratio<1>>
CLI::Option* add_duration(CLI::App& app, const std::string& flag, Duration& duration, const std::string& help,
                          const std::string& least = "0",
                          const std::string& most = std::to_string(86'400 * Unit::den)) {
  using Units = std::chrono::duration<double, Unit>;
  const auto set = [&duration](double count) { duration = std::chrono::round<Duration>(Units(count)); };
  CLI::Option* option = app.add_option_function<double>(flag, set, help)->check(number_from(least, most));
  return duration == Duration::zero() ? option : option->default_str(CLI::detail::to_string(Units(duration).count()));
}

inline CLI::Option* add_switch(CLI::App& app, const std::string& flag, bool& value, const std::string& help) {
  return app.add_flag(flag, value, help)->default_str(value ? "true" : "false");
}

/// Adds `flag`-file and `flag`-variable.
inline void add_key(CLI::App& app, const std::string& flag, KeySource& source, const std::string& what,
                    const std::string& group = "Options") {
  CLI::Option* file =
      app.add_option(flag + "-file", source.file, "A file with " + what)->capture_default_str()->group(group);
  app.add_option(flag + "-variable", source.variable, "An environment variable with the same")
      ->capture_default_str()
      ->excludes(file)
      ->group(group);
}

inline void add_link_conditions(CLI::App& app, LinkConditions& link) {
  const std::string group = "Link conditioner";
  add_duration<std::milli>(app, "--link-delay-ms", link.delay, "Milliseconds, each way")->group(group);
  add_duration<std::milli>(app, "--link-jitter-ms", link.jitter, "Up to this many milliseconds more")->group(group);
  app.add_option("--link-bandwidth", link.bytes_per_second, "Bytes a second, each way")
      ->transform(whole_from(1))
      ->group(group);
  CLI::Option* every =
      add_duration(app, "--link-stall-every", link.stall_every, "Seconds between stalls, roughly", "0.001");
  CLI::Option* length = add_duration(app, "--link-stall", link.stall_length, "Seconds that one lasts", "0.001");
  every->needs(length)->group(group);
  length->needs(every)->group(group);
  add_duration(app, "--link-cut-every", link.cut_every, "Seconds until a connection breaks, roughly")->group(group);
  app.add_option("--link-datagram-loss", link.datagram_loss, "The share of quic://'s datagrams that is lost")
      ->check(number_from("0", "1"))
      ->group(group);
  app.add_option("--link-seed", link.seed, "For the jitter, stalls and cuts")->transform(whole_from(0))->group(group);
}

/// `Options` is ClientOptions.
template <class Options>
void add_client_flags(CLI::App& app, Options& options, bool with_token = true) {
  const std::string group = "Security";
  const auto read_token = [&options](const KeySource& source) {
    const Result<std::string> token = detail::read_key(source);
    if (!token) throw CLI::ValidationError(token.error().message);
    if (token->find('\n') != std::string::npos)
      throw CLI::ValidationError(detail::describe(source) + " has several lines, and a token is one");
    options.token = *token;
  };
  if (with_token) {
    const auto from_file = [read_token](const std::string& file) { read_token({.file = file}); };
    const auto from_variable = [read_token](const std::string& variable) { read_token({.variable = variable}); };
    CLI::Option* file =
        app.add_option_function<std::string>("--token-file", from_file, "A file with the token")->group(group);
    app.add_option_function<std::string>("--token-variable", from_variable, "An environment variable with it")
        ->excludes(file)
        ->group(group);
  }
  CLI::Option* authority =
      app.add_option("--trust", options.trust.authority_file, "PEM certificates to trust in place of the system's");
  app.add_option("--fingerprint", options.trust.fingerprint, "The SHA-256 of the one certificate to accept")
      ->excludes(authority->group(group))
      ->group(group);
  app.add_option("--server-name", options.trust.server_name,
                 "The name that the certificate must have, if not the URL's host")
      ->group(group);
  app.add_flag("--allow-insecure", options.allow_insecure, "Send a token over tcp:// or ws:// to another machine")
      ->group(group);
  add_link_conditions(app, options.link_conditions);
}

/// `Options` is ClientOptions.
template <class Options>
void add_room_flags(CLI::App& app, Options& options) {
  const auto room = [&options]() -> auto& { return options.room ? *options.room : options.room.emplace(); };
  const auto add = [&app](const char* flag, const char* help, const std::function<void(const std::string&)>& set) {
    app.add_option_function<std::string>(flag, set, help)->check(not_empty)->group("Rooms");
  };
  add("--room", "The room to join, on a room host", [room](const std::string& name) { room().name = name; });
  add("--room-code", "The code of a private room to join", [room](const std::string& code) { room().code = code; });
  add("--room-type", "Join a room of this type, and create one if there is none", [room](const std::string& type) {
    room().type = type;
    room().create = CreateRoom::IfNone;
  });
  app.add_flag_callback("--spectate", [room] { room().spectate = true; }, "Join without a seat")->group("Rooms");
}

inline void add_websocket_flags(CLI::App& app, WebSocketOptions& options) {
  const auto add = [&app](const char* flag, std::vector<std::string>& list, const char* help) {
    app.add_option(flag, list, help)->allow_extra_args(false)->delimiter(',')->group("Security");
  };
  add("--allow-origin", options.origins,
      "A web page that may connect, as in https://play.example.com; give one for each");
  add("--trusted-proxy", options.trusted_proxies, "A proxy's address or network, whose X-Forwarded-For is believed");
}

/// `Options` is ServerOptions.
template <class Options>
void add_server_flags(CLI::App& app, Options& options) {
  const std::string group = "Security";
  app.add_option("--cert-file", options.tls.certificate_file,
                 "The PEM certificate chain for tls://, wss:// and quic://")
      ->capture_default_str()
      ->group(group);
  add_key(app, "--key", options.tls.key, "its private key", group);
  const auto add_token_keys = [&](const char* flag, std::string KeySource::* place, const char* help) {
    const auto add = [&options, place](const std::vector<std::string>& names) {
      for (const std::string& name : names) options.tokens.keys.emplace_back().*place = name;
    };
    app.add_option_function<std::vector<std::string>>(flag, add, help)->allow_extra_args(false)->group(group);
  };
  add_token_keys("--token-key-file", &KeySource::file,
                 "A file with an HS256 secret, or public keys for ES256, RS256 or EdDSA; give one for each");
  add_token_keys("--token-key-variable", &KeySource::variable, "An environment variable with the same");
  app.add_option("--audience", options.tokens.audience, "What tokens must be for")->capture_default_str()->group(group);
  add_switch(app, "--allow-insecure", options.allow_insecure, "Listen beyond loopback without encryption or tokens")
      ->group(group);
  add_link_conditions(app, options.link_conditions);
}

/// `Options` is ServerOptions.
template <class Options>
void add_limit_flags(CLI::App& app, Options& options) {
  const std::string group = "Limits";
  const auto add = [&](const char* flag, std::size_t& limit, const char* help) {
    return app.add_option(flag, limit, help)->transform(whole_from(1))->capture_default_str()->group(group);
  };
  auto& limits = options.limits;
  add_duration(app, "--resume-grace", options.resume_grace, "Seconds that a session waits for its client; 0 is none")
      ->group(group);
  add_duration(app, "--max-handshake-time", limits.max_handshake_time, "In seconds", "0.001")->group(group);
  add("--max-connections", limits.max_connections, "In all");
  add("--max-connections-per-address", limits.max_connections_per_address, "From one address");
  add("--max-pending-handshakes", limits.max_pending_handshakes, "The oldest makes way");
  add("--max-message-bytes", limits.max_message_bytes, "Of a client's frame")->transform(whole_between(1, 1 << 30));
  add("--max-pending-requests", limits.max_pending_requests, "From one client");
  add("--max-queued-bytes", limits.max_queued_bytes, "For a slow client");
  add("--max-resume-bytes", limits.max_resume_bytes, "Kept for a client, to send again");
  add("--max-buffered-bytes", limits.max_buffered_bytes, "For all clients together");
  add("--max-messages-per-second", limits.max_messages_per_second, "From one client");
  add("--max-bytes-per-second", limits.max_bytes_per_second, "From one client");
  add("--max-list-entries", limits.max_list_entries, "In a client's frame");
  add("--max-interest-terms", limits.max_interest_terms, "In the queries that a client writes");
  add("--max-interest-shapes", limits.max_interest_shapes, "The same");
}

}  // namespace mayfly::flags
