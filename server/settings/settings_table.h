#pragma once

#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "mayfly/hosting_options.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
class Option;
}  // namespace CLI

namespace mayfly::detail {

/// A program's flags, each of which is also a key in the TOML file and an environment variable. Values from all three
/// sources get the same validation.
class SettingsTable {
 public:
  /// Starts with the standard server settings, which are parsed into `options`.
  explicit SettingsTable(HostingOptions& options);
  SettingsTable(const SettingsTable&) = delete;
  SettingsTable& operator=(const SettingsTable&) = delete;
  ~SettingsTable();

  [[nodiscard]] CLI::App& app() { return *app_; }
  /// Registers a list that the file and the environment set directly, since CLI11 cannot represent an empty list and
  /// splits text in brackets.
  void note_list(const CLI::Option& option, std::vector<std::string>& values) { lists_[&option] = &values; }

  void add_room_settings(HostingOptions& options);
  /// Removes a replaceable setting of this name, so that a game can have its own.
  void make_way_for(const std::string& flags);

  /// As Hosting::parse(). `environment` has NAME=VALUE for each variable.
  [[nodiscard]] std::optional<int> parse(std::vector<std::string> arguments,
                                         const std::vector<std::string>& environment, std::ostream& out,
                                         std::ostream& errors);

 private:
  /// By key.
  [[nodiscard]] std::map<std::string, CLI::Option*> settings();
  void read_environment(const std::vector<std::string>& environment, std::ostream& errors);
  void read_file(const std::string& path);
  void give(CLI::Option& option, const std::vector<std::string>& values, const std::string& place,
            const std::string& name);
  void print(std::ostream& out);

  std::unique_ptr<CLI::App> app_;
  /// Options such as --help, which exist only as flags.
  std::vector<CLI::Option*> commands_;
  std::vector<CLI::Option*> replaceable_settings_;
  CLI::Option* config_ = nullptr;
  bool wants_printing_ = false;
  std::function<void()> read_other_sources_;
  /// The source of each value that came from the file or the environment.
  std::map<const CLI::Option*, std::string> places_;
  std::map<const CLI::Option*, std::vector<std::string>*> lists_;
};

/// Adds the settings whose names a game cannot use.
void add_server_settings(CLI::App& app, HostingOptions& options);
/// Adds those that a game's own may replace. A new setting goes here, since some game may have its name already.
void add_replaceable_settings(CLI::App& app, HostingOptions& options);

}  // namespace mayfly::detail
