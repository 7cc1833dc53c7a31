#include "mayfly/settings.h"

#include <spdlog/fmt/fmt.h>

#include <CLI/CLI.hpp>

#include "flags/flags.h"
#include "mayfly/core/usage_error.h"
#include "settings_table.h"

namespace mayfly {
namespace {

template <class Add>
void add_to_game(detail::SettingsTable& table, const std::string& flag, Add add) {
  if (flag.find("--") == std::string::npos) detail::misuse({"name a setting by its flag, as in --", flag});
  table.make_way_for(flag);
  try {
    add()->group("Game");
  } catch (const CLI::ConstructionError& error) {
    detail::misuse({"the setting ", flag, " cannot be added: ", error.what()});
  }
}

}  // namespace

void Settings::add(const std::string& flag, bool& value, const std::string& help) {
  add_to_game(*table_, flag, [&] { return flags::add_switch(table_->app(), flag, value, help); });
}

void Settings::add(const std::string& flag, std::string& value, const std::string& help) {
  add_to_game(*table_, flag, [&] { return table_->app().add_option(flag, value, help)->capture_default_str(); });
}

void Settings::add(const std::string& flag, std::vector<std::string>& values, const std::string& help) {
  add_to_game(*table_, flag, [&] {
    CLI::Option* option = table_->app().add_option(flag, values, help);
    table_->note_list(*option, values);
    return option;
  });
}

void Settings::add(const std::string& flag, Duration& value, const std::string& help) {
  add_to_game(*table_, flag, [&] { return flags::add_duration(table_->app(), flag, value, help); });
}

void Settings::add(const std::string& flag, double& value, const std::string& help, double least, double most) {
  add_to_game(*table_, flag, [&] {
    return table_->app()
        .add_option(flag, value, help)
        ->check(flags::number_from(fmt::format("{}", least), fmt::format("{}", most)))
        ->default_str(fmt::format("{}", value));
  });
}

void Settings::add_whole(const std::string& flag, const std::string& help, Whole range,
                         const std::function<void(std::int64_t)>& set) {
  add_to_game(*table_, flag, [&] {
    return table_->app()
        .add_option_function<std::int64_t>(flag, set, help)
        ->transform(flags::whole_between(range.least, range.most))
        ->default_str(std::to_string(range.value));
  });
}

}  // namespace mayfly
