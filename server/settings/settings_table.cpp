#include "settings_table.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <ranges>

#include "base/letter_case.h"
#include "base/paths.h"
#include "base/printable.h"
#include "flags/exit_status.h"
#include "json/read_file.h"
#include "nearest.h"
#include "toml_values.h"

namespace mayfly::detail {
namespace {

constexpr std::string_view variable_prefix = "MAYFLY_";

/// The message includes the setting's location, and is printed unchanged.
struct BadSetting : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string key_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return lower_case(name);
}

std::string variable_of(const std::string& key) { return std::string(variable_prefix) + upper_case(key); }

SettingType type_of(const CLI::Option& option) {
  const std::string name = option.get_type_name();
  if (option.get_expected_max() == 0) return SettingType::Switch;
  if (option.get_items_expected_max() > 1) return SettingType::Texts;
  if (name.starts_with("INT") || name.starts_with("UINT")) return SettingType::Whole;
  return name.starts_with("FLOAT") ? SettingType::Number : SettingType::Text;
}

std::string suggest_key(const std::string& key, const std::map<std::string, CLI::Option*>& settings) {
  const std::string similar = nearest(key_of(key), std::views::keys(settings));
  return similar.empty() ? "--print-config lists those that there are" : "did you mean " + similar + "?";
}

}  // namespace

SettingsTable::SettingsTable(HostingOptions& options) : app_(std::make_unique<CLI::App>(options.description)) {
  commands_.push_back(app_->get_help_ptr());
  if (!options.version.empty()) commands_.push_back(app_->set_version_flag("--version", options.version));
  // CLI11 runs callbacks in the order that options were added, and checks dependencies between options afterwards. So
  // this callback can fill in the options that follow.
  config_ = app_->add_option_function<std::string>(
                    "--config", [this](const std::string& /*path*/) { read_other_sources_(); },
                    "A TOML file of settings; the environment and then flags override it")
                ->force_callback();
  commands_.push_back(config_);
  commands_.push_back(app_->add_flag("--print-config", wants_printing_, "Print every setting as TOML, and exit"));
  app_->footer("A flag such as --tick-rate is also tick_rate in the file, and MAYFLY_TICK_RATE in the environment.");
  add_server_settings(*app_, options);
  const auto first_count = std::ssize(app_->get_options());
  add_replaceable_settings(*app_, options);
  replaceable_settings_ = app_->get_options();
  replaceable_settings_.erase(replaceable_settings_.begin(), replaceable_settings_.begin() + first_count);
}

void SettingsTable::make_way_for(const std::string& flags) {
  for (const std::string& flag : CLI::detail::split_names(flags)) {
    CLI::Option* option = app_->get_option_no_throw(flag);
    if (std::erase(replaceable_settings_, option) != 0) app_->remove_option(option);
  }
}

SettingsTable::~SettingsTable() = default;

std::optional<int> SettingsTable::parse(std::vector<std::string> arguments, const std::vector<std::string>& environment,
                                        std::ostream& out, std::ostream& errors) {
  read_other_sources_ = [&] {
    if (app_->get_help_ptr()->count() != 0) return;
    read_environment(environment, errors);
    auto path = config_->as<std::string>();
    for (const std::string& entry : environment) {
      if (path.empty() && entry.starts_with("MAYFLY_CONFIG=")) path = entry.substr(entry.find('=') + 1);
    }
    if (!path.empty()) read_file(path);
  };
  try {
    // CLI11 takes the arguments in reverse order, without the program name.
    app_->name(to_utf8(to_path(arguments.front()).filename()));
    std::ranges::reverse(arguments);
    arguments.pop_back();
    app_->parse(arguments);
  } catch (const BadSetting& mistake) {
    errors << mistake.what() << '\n';
    return usage_status;
  } catch (const CLI::ExtrasError&) {
    const std::string word = app_->remaining().front();
    const std::map<std::string, CLI::Option*> known = settings();
    std::string flag =
        word.starts_with("--") ? nearest(key_of(word.substr(2, word.find('=') - 2)), std::views::keys(known)) : "";
    std::ranges::replace(flag, '_', '-');
    errors << printable(word) << " is not a flag: " << (flag.empty() ? "see --help" : "did you mean --" + flag + "?")
           << '\n';
    return usage_status;
  } catch (const CLI::ParseError& error) {
    return app_->exit(error, out, errors) == 0 ? 0 : usage_status;
  }
  if (!wants_printing_) return std::nullopt;
  print(out);
  if (out.flush()) return 0;
  errors << "cannot write the output\n";
  return 1;
}

std::map<std::string, CLI::Option*> SettingsTable::settings() {
  std::map<std::string, CLI::Option*> settings;
  for (CLI::Option* option : app_->get_options()) {
    if (std::ranges::count(commands_, option) == 0) settings[key_of(option->get_single_name())] = option;
  }
  return settings;
}

void SettingsTable::read_environment(const std::vector<std::string>& environment, std::ostream& errors) {
  const std::map<std::string, CLI::Option*> known = settings();
  for (const std::string& entry : environment) {
    const std::string name = entry.substr(0, entry.find('='));
    if (!name.starts_with(variable_prefix) || name.size() + 1 >= entry.size()) continue;
    const std::string key = key_of(name.substr(variable_prefix.size()));
    const std::string value = entry.substr(name.size() + 1);
    if (const auto found = known.find(key); found != known.end()) {
      const bool is_list = type_of(*found->second) == SettingType::Texts;
      if (value.ends_with('\r'))
        throw BadSetting(name + ": it ends in a carriage return: save its file with LF line ends");
      give(*found->second, is_list ? CLI::detail::split(value, ',') : std::vector{value}, name, "");
    } else if (const std::string similar = nearest(key, std::views::keys(known)); !similar.empty()) {
      // Only a warning, since Kubernetes and secrets set other variables with this prefix.
      errors << printable(name) << " is not a setting, and is ignored: did you mean " << variable_of(similar) << "?\n";
    }
  }
}

void SettingsTable::read_file(const std::string& path) {
  const Result<std::string> text = detail::read_file(path);
  const Result<std::vector<TomlEntry>> entries = text ? read_toml(*text, path) : text.error();
  if (!entries) throw BadSetting(entries.error().message);
  const std::map<std::string, CLI::Option*> known = settings();
  for (const TomlEntry& entry : *entries) {
    const std::string place = printable(path) + ":" + std::to_string(entry.line);
    const auto found = known.find(entry.key);
    if (entry.is_table)
      throw BadSetting(place + ": settings have no tables: write the keys of " + printable(entry.key) + " at the top");
    if (found == known.end())
      throw BadSetting(place + ": there is no setting " + printable(entry.key) + ": " + suggest_key(entry.key, known));
    CLI::Option& option = *found->second;
    if (!entry.fits(type_of(option))) {
      throw BadSetting(place + ": " + entry.key + ": expected " +
                       describe_example(type_of(option), entry.key, option.get_default_str()));
    }
    give(option, entry.values, place, entry.key + ": ");
  }
}

void SettingsTable::give(CLI::Option& option, const std::vector<std::string>& values, const std::string& place,
                         const std::string& name) {
  if (!option.empty() || !places_.emplace(&option, place).second) return;
  if (const auto list = lists_.find(&option); list != lists_.end()) {
    *list->second = values;
    return;
  }
  if (values.empty()) return;
  try {
    for (const std::string& value : values) option.add_result(value);
    option.run_callback();
  } catch (const CLI::ConversionError&) {
    throw BadSetting(place + ": " + name + "expected " + describe_type(type_of(option)));
  } catch (const CLI::ParseError& error) {
    std::string_view cause = error.what();
    if (const std::string flag = option.get_name() + ": "; cause.starts_with(flag)) cause.remove_prefix(flag.size());
    throw BadSetting(place + ": " + name + ensure_printable(cause));
  }
}

void SettingsTable::print(std::ostream& out) {
  for (const auto& [key, option] : settings()) {
    const SettingType type = type_of(*option);
    std::vector<std::string> values = option->results();
    if (type == SettingType::Switch && !values.empty()) values = {option->as<bool>() ? "true" : "false"};
    if (option->empty() && !option->get_default_str().empty()) values = {option->get_default_str()};
    const auto list = lists_.find(option);
    if (list != lists_.end()) values = *list->second;
    if (values.empty() && list == lists_.end()) {
      out << "# " << key << " is not set\n";
      continue;
    }
    const auto place = places_.find(option);
    out << key << " = " << write_toml(type, values) << "  # "
        << (place != places_.end() ? place->second
            : option->empty()      ? "default"
                                   : option->get_name())
        << '\n';
  }
}

}  // namespace mayfly::detail
