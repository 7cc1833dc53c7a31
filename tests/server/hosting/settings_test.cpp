#include <gmock/gmock.h>

#include <sstream>

#include "mayfly/hosting.h"
#include "settings/settings_table.h"
#include "support/misuse.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class ServerSettings : public ::testing::Test {
 protected:
  /// Returns all that was printed.
  std::string parse(const std::string& file, const std::vector<std::string>& environment = {},
                    std::vector<std::string> flags = {}) {
    options = {};
    flags.insert(flags.begin(), {"server", "--config", folder.write("server.toml", file)});
    std::ostringstream printed;
    status = detail::SettingsTable(options).parse(flags, environment, printed, printed);
    return printed.str();
  }

  std::string refusal(const std::string& file, const std::vector<std::string>& environment = {},
                      std::vector<std::string> flags = {}) {
    std::string printed = parse(file, environment, std::move(flags));
    EXPECT_EQ(status, 2) << file;
    return printed.substr(0, printed.find('\n'));
  }

  test::ScratchFolder folder;
  HostingOptions options;
  std::optional<int> status;
};

TEST_F(ServerSettings, FlagsOverrideTheEnvironmentWhichOverridesTheFile) {
  EXPECT_EQ(parse("tick_rate = 10\nsend_threads = 2\nstore = 'file.db'\nallow_insecure = true\ntoken_key_file = ['a', "
                  "'b']\ncommit_period = 0.25",
                  {"MAYFLY_TICK_RATE=20", "MAYFLY_SEND_THREADS=3", "MAYFLY_STORE=", "MAYFLY_ALLOW_INSECURE=false"},
                  {"--tick-rate", "30"}),
            "");
  EXPECT_EQ(status, std::nullopt);
  EXPECT_EQ(options.server.loop.frames_per_second, 30);
  EXPECT_EQ(options.server.send_threads, 3);
  EXPECT_EQ(options.store.file, "file.db");
  EXPECT_EQ(options.store.commit_period, 250ms);
  EXPECT_FALSE(options.server.allow_insecure);
  EXPECT_EQ(options.server.tokens.keys.size(), 2U);

  parse("token_key_file = 'a'", {"MAYFLY_TOKEN_KEY_FILE=b,c,d"}, {"--allow-insecure"});
  EXPECT_EQ(options.server.tokens.keys.size(), 3U);
  EXPECT_TRUE(options.server.allow_insecure);
}

TEST_F(ServerSettings, AFileAsPeopleSaveItIsTheSame) {
  EXPECT_EQ(parse("\xEF\xBB\xBF# the match\r\n\r\ntick_rate = 10\r\n"), "");
  EXPECT_EQ(options.server.loop.frames_per_second, 10);
  EXPECT_EQ(refusal(std::string("\xFF\xFEt\0", 4)), "server.toml:1: the file is UTF-16: save it as UTF-8");
}

TEST_F(ServerSettings, AChoiceMayBeInAnyCase) {
  const std::string printed = parse("log_level = 'INFO'\nlisten = 'TCP://LocalHost:0'", {"MAYFLY_LOG_FORMAT=Json"},
                                    {"--second-login=REFUSE", "--print-config"});
  EXPECT_EQ(status, 0);
  EXPECT_THAT(printed, HasSubstr("log_level = \"info\""));
  EXPECT_EQ(options.log_level, "info");
  EXPECT_EQ(options.log_format, "json");
  EXPECT_EQ(options.server.second_login, SecondLogin::Refuse);
  EXPECT_THAT(refusal("log_level = 'LOUD'"), StartsWith("server.toml:1: log_level: "));
}

TEST_F(ServerSettings, AnUnknownKeyIsRefusedWithItsLineAndASuggestion) {
  EXPECT_EQ(refusal("\n\ntick_rat = 10"), "server.toml:3: there is no setting tick_rat: did you mean tick_rate?");
  EXPECT_EQ(refusal("tick-rate = 10"), "server.toml:1: there is no setting tick-rate: did you mean tick_rate?");
  EXPECT_THAT(refusal("colour = 1"), HasSubstr("--print-config lists"));
  EXPECT_THAT(refusal("\n[limits]\nmax_connections = 1"), StartsWith("server.toml:2: settings have no tables"));
  EXPECT_THAT(parse("", {"MAYFLY_STORE_FILE=x"}), HasSubstr("did you mean MAYFLY_STORE?"));
  EXPECT_EQ(refusal("", {}, {"--stor=x"}), "--stor=x is not a flag: did you mean --store?");
  EXPECT_EQ(parse("", {"MAYFLY_TIKC_RATE=5", "MAYFLY_SERVICE_HOST=x"}),
            "MAYFLY_TIKC_RATE is not a setting, and is ignored: did you mean MAYFLY_TICK_RATE?\n");
}

TEST_F(ServerSettings, ABadValueIsRefusedWithItsPlaceAndWhatWouldDo) {
  EXPECT_EQ(refusal("\ntick_rate = 'fast'"), "server.toml:2: tick_rate: expected a number, as in tick_rate = 50");
  for (const std::string bad : {"-1", "1e10", "nan"}) {
    EXPECT_EQ(refusal("tick_rate = " + bad), "server.toml:1: tick_rate: expected a number from 1 to 1000");
    EXPECT_THAT(refusal("position_precision = " + bad), HasSubstr("expected 0, or a number from 1e-9 to 1e9"));
  }
  EXPECT_THAT(refusal("send_threads = 1.5"), HasSubstr("expected a whole number"));
  EXPECT_THAT(refusal("log_format = 'xml'"), HasSubstr("{text,json}"));
  EXPECT_THAT(refusal("listen = '7777'"), StartsWith("server.toml:1: listen: "));
  EXPECT_THAT(refusal("\nstore = world.db"),
              ::testing::AllOf(StartsWith("server.toml:2: "), HasSubstr("needs quotes")));
  EXPECT_EQ(refusal("", {"MAYFLY_SEND_THREADS=0"}),
            "MAYFLY_SEND_THREADS: expected a whole number from 1 to 256, but found 0");
  EXPECT_EQ(refusal("", {"MAYFLY_ALLOW_INSECURE=perhaps"}), "MAYFLY_ALLOW_INSECURE: expected true or false");
  EXPECT_THAT(refusal("", {"MAYFLY_STORE=a.db\r"}), HasSubstr("carriage return"));
  EXPECT_THAT(refusal("store = 'a'\nstore = 'b'"), ::testing::Not(HasSubstr("quotes")));
  EXPECT_THAT(refusal("link_stall = 1"), HasSubstr("requires --link-stall-every"));
}

TEST_F(ServerSettings, WhatIsPrintedSaysWhereItCameFromAndReadsBackTheSame) {
  const std::string printed = parse("\nstore = \"a \\\"b\\\"\\n\\\\.db\"", {"MAYFLY_TOKEN_KEY_FILE=x,y"},
                                    {"--tick-rate=.5e2", "--allow-insecure", "--print-config"});
  EXPECT_EQ(status, 0);
  EXPECT_THAT(printed, HasSubstr("\ntick_rate = 50  # --tick-rate\n"));
  EXPECT_THAT(printed, HasSubstr("\ntoken_key_file = [\"x\", \"y\"]  # MAYFLY_TOKEN_KEY_FILE\n"));
  EXPECT_THAT(printed, HasSubstr(".db\"  # server.toml:2\n"));
  EXPECT_THAT(printed, HasSubstr("\nmax_connections = 4096  # default\n"));
  EXPECT_THAT(printed, HasSubstr("\n# capture is not set\n"));

  EXPECT_EQ(parse(printed), "");
  EXPECT_EQ(options.store.file, "a \"b\"\n\\.db");
  EXPECT_TRUE(options.server.allow_insecure);
  EXPECT_EQ(options.server.limits.max_buffered_bytes, Limits{}.max_buffered_bytes);
  EXPECT_EQ(options.server.position_precision, 0.01);
}

TEST_F(ServerSettings, HelpIsGivenWhateverTheFileSays) {
  EXPECT_THAT(parse("nonsense", {}, {"--help"}), HasSubstr("--commit-period"));
  EXPECT_EQ(status, 0);
}

TEST_F(ServerSettings, AGameAddsItsOwn) {
  Hosting hosting;
  std::uint8_t teams = 2;
  bool hard = true;
  bool rainy = false;
  double gravity = 0;
  Duration round = 1min;
  std::vector<std::string> maps{"dust"};
  std::vector<std::string> mods{"easy"};
  hosting.settings().add("--mods", mods, "");
  hosting.settings().add("--teams", teams, "");
  hosting.settings().add("--hard", hard, "");
  hosting.settings().add("--rainy", rainy, "");
  hosting.settings().add("--gravity", gravity, "");
  hosting.settings().add("--round-time", round, "");
  hosting.settings().add("--maps", maps, "");
  EXPECT_MISUSE(hosting.settings().add("--store", hard, ""), "cannot be added");
  EXPECT_MISUSE(hosting.settings().add("wind", hard, ""), "as in --wind");

  folder.write("game.toml",
               "teams = 4\nhard = false\ngravity = -9.8\nround_time = 90\nmaps = ['ice', '[a,b]']\nmods = []");
  const std::array arguments{"game", "--config", "game.toml", "--rainy"};
  ASSERT_EQ(hosting.parse(arguments.size(), arguments.data()), std::nullopt);
  EXPECT_EQ(std::tuple(teams, hard, rainy, gravity, round), std::tuple(4, false, true, -9.8, 90s));
  EXPECT_THAT(maps, ::testing::ElementsAre("ice", "[a,b]"));
  EXPECT_THAT(mods, ::testing::IsEmpty());
}

TEST_F(ServerSettings, AGamesOwnSettingReplacesANewerStandardOne) {
  Hosting hosting;
  std::string lease;
  hosting.settings().add("--lease", lease, "");
  const std::array arguments{"game", "--lease", "monthly"};
  ASSERT_EQ(hosting.parse(arguments.size(), arguments.data()), std::nullopt);
  EXPECT_EQ(lease, "monthly");
  EXPECT_EQ(hosting.options().store.lease, StoreOptions().lease);
}

TEST_F(ServerSettings, DevCanStillBeSwitchedOffAfterParsing) {
  Hosting hosting;
  const std::array arguments{"server", "--dev"};
  ASSERT_EQ(hosting.parse(2, arguments.data()), std::nullopt);
  EXPECT_TRUE(hosting.options().dev);
  EXPECT_FALSE(hosting.options().server.authenticate);
}

TEST_F(ServerSettings, ASecondLoginsPolicyHasAName) {
  EXPECT_THAT(parse("", {}, {"--print-config"}), HasSubstr("second_login = \"replace\""));
  parse("second_login = 'refuse'");
  EXPECT_EQ(options.server.second_login, SecondLogin::Refuse);
  EXPECT_THAT(refusal("second_login = 'both'"), HasSubstr("allow,refuse,replace"));
}

TEST_F(ServerSettings, AMessageSizeThatNoServerTakesIsABadSetting) {
  EXPECT_THAT(refusal("max_message_bytes = 2000000000"),
              StartsWith("server.toml:1: max_message_bytes: expected a whole number from 1 to 1073741824"));
}

}  // namespace
}  // namespace mayfly
