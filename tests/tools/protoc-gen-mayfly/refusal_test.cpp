#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace mayfly::test {
namespace {

namespace fs = std::filesystem;

/// The text of each file, by its name.
using Files = std::map<std::string, std::string>;

struct Outcome {
  bool succeeded = false;
  std::string errors;
  Files generated;
};

std::string read(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// Runs protoc as mayfly_add_schema() does.
Outcome generate(const Files& files, const std::string& arguments = "game.proto") {
  const fs::path directory = fs::path(SCRATCH_DIR) / testing::UnitTest::GetInstance()->current_test_info()->name();
  fs::remove_all(directory);
  fs::create_directories(directory / "out");
  for (const auto& [name, text] : files) std::ofstream(directory / name, std::ios::binary) << text;

  // On Windows, protoc needs a drive in each path, and cmd needs backslashes.
  const auto native = [](const fs::path& path) { return fs::absolute(path).make_preferred().string(); };
  const std::string command =
      "cd \"" + native(directory) + "\" && \"" + native(PROTOC) + "\" \"--plugin=protoc-gen-mayfly=" + native(PLUGIN) +
      "\" --mayfly_out=out --mayfly_opt=target=net -I. \"-I" + native(MAYFLY_PROTO_DIR) + "\" \"-I" +
      native(PROTOBUF_PROTO_DIR) + "\" mayfly/standard.proto " + arguments + " 2>errors";
  Outcome outcome;
  outcome.succeeded = std::system(command.c_str()) == 0;
  outcome.errors = read(directory / "errors");
  for (const auto& file : fs::directory_iterator(directory / "out")) {
    outcome.generated[file.path().filename().string()] = read(file.path());
  }
  return outcome;
}

/// `declarations` starts on line 2.
std::string proto(const std::string& declarations, const std::string& package = "game") {
  return "syntax = \"proto3\"; " + (package.empty() ? "" : "package " + package + "; ") +
         "import \"mayfly/options.proto\";\n" + declarations + "\n";
}

/// Editors and CI annotations find a position only at the start of a line.
void expect_error(const Outcome& outcome, const std::string& start) {
  EXPECT_FALSE(outcome.succeeded) << start;
  EXPECT_TRUE(outcome.generated.empty()) << start;
  EXPECT_NE(("\n" + outcome.errors).find("\n" + start), std::string::npos) << start << "\nis not in\n"
                                                                           << outcome.errors;
}

void expect_refusal(const std::string& declarations, const std::string& error) {
  expect_error(generate({{"game.proto", proto(declarations)}}), "game.proto:" + error);
}

const std::string health = "message Health { option (mayfly.component).id = 1001; }\n";

std::string event(const std::string& name, const std::string& option) {
  return "message " + name + " { option (mayfly.event) = { " + option + " }; }\n";
}

std::string command(const std::string& name, const std::string& option) {
  return "rpc " + name + "(Health) returns (Health) { option (mayfly.command) = { " + option + " }; }\n";
}

TEST(Refusal, BadComponentIds) {
  expect_refusal(health + "message Mana { option (mayfly.component).id = 1001; }",
                 "3:1: game.Mana has component id 1001, as does game.Health");
  expect_refusal("message A { option (mayfly.component).id = 999; }",
                 "2:1: game.A has component id 999, but ids below 1000 are reserved for Mayfly");
  expect_refusal("message A { option (mayfly.component) = {}; }", "2:1: game.A needs a non-zero component id");
}

TEST(Refusal, AnIdThatAnotherFileUses) {
  const Files files{{"game.proto", proto(health)}, {"more.proto", proto(health, "more")}};

  expect_error(generate(files, "more.proto game.proto"),
               "more.proto:2:1: more.Health has component id 1001, as does game.Health");
}

TEST(Refusal, BadEvents) {
  expect_refusal(health + event("A", "id: 1, of: 'Health'") + event("B", "id: 1, of: 'Health'"),
                 "4:1: game.B has event id 1, as does game.A");
  expect_refusal(health + event("A", "of: 'Health'"), "3:1: game.A needs a non-zero event id");
  expect_refusal(event("A", "id: 1"), "2:1: game.A is an event, so it needs `of`");
  expect_refusal(event("A", "id: 1, of: 'Helth'"), "2:1: game.A is of \"Helth\", but no message has that name");
  expect_refusal(event("A", "id: 1, of: 'A'"), "2:1: game.A is of game.A, which is not a component");
  expect_refusal("message A { option (mayfly.component).id = 1000; option (mayfly.event).id = 1; }",
                 "2:1: game.A cannot be both a component and an event");
  expect_error(
      generate({{"a.proto", proto(health)}, {"b.proto", proto(event("A", "id: 1, of: 'Health'"))}}, "a.proto b.proto"),
      "b.proto:2:1: game.A is of game.Health, but does not import a.proto");
}

TEST(Refusal, BadCommands) {
  const std::string service = health + "service S {\n";
  expect_refusal(service + command("A", "id: 1") + command("B", "id: 1") + "}",
                 "5:1: game.S.B has command id 1, as does game.S.A");
  expect_refusal(service + command("A", "id: 1, of: 'Mana'") + "}", "4:1: game.S.A is of \"Mana\", but no message");
  expect_refusal(service + "rpc A(Health) returns (stream Health) { option (mayfly.command).id = 1; } }",
                 "4:1: game.S.A streams, but a command has one request and one response");
}

TEST(Plugin, LeavesAloneMethodsThatAreNotCommands) {
  const Outcome outcome =
      generate({{"game.proto", proto(health + "service Lobby { rpc Watch(Health) returns (stream Health); }")}});

  ASSERT_TRUE(outcome.succeeded) << outcome.errors;
  EXPECT_EQ(outcome.generated.at("game.mayfly.h").find("Watch"), std::string::npos);
}

TEST(Refusal, BadPrecisions) {
  const auto field = [](const std::string& type, const std::string& precision = "0.1") {
    return "message A {\n" + type + " x = 1 [(mayfly.field) = { precision: " + precision + " }]; }";
  };
  for (const std::string type : {"string", "int32", "repeated int32", "optional bool", "map<int32, string>"}) {
    expect_refusal(field(type), "3:1: game.A.x has a precision, but is " + type + "; only a float or a double");
  }
  for (const char* precision : {"0", "-1", "1e10", "nan", "inf"}) {
    expect_refusal(field("float", precision), "3:1: game.A.x has a precision that is not above 0 and at most 1e9");
  }
  expect_refusal(field("B") + "message B { int32 n = 1; }", "3:1: game.A.x has a precision, but game.B has no plain");
  expect_refusal(field("repeated B") + "message B { int32 n = 1; }",
                 "3:1: game.A.x has a precision, but game.B has no float");
}

TEST(Refusal, TwoDeclarationsWithOneNameInCpp) {
  expect_refusal("message A { message B {} }\nmessage A_B {}",
                 "3:1: game.A_B and game.A.B would both be game::A_B in C++; rename one");
  expect_refusal("message class {}\nmessage class_ {}", "3:1: game.class_ and game.class would both be game::class_");
  expect_refusal("message A { int32 new = 1;\noneof new_ { bool b = 2; } }",
                 "3:1: game.A.new_ and game.A.new would both be game::A::new_");
  expect_refusal("message A { message XCase {} oneof o {\nbool x = 1; } }",
                 "2:13: game.A.XCase and game.A.x would both be game::A_XCase");
  expect_refusal(health + "message Heal {} service S {\n" + command("Heal", "id: 1") + "}",
                 "4:1: game.S.Heal and game.Heal would both be game::Heal");
  expect_refusal("message target_net {}", "2:1: game.target_net and a namespace would both be game::target_net");
}

TEST(Refusal, NamespacesThatCannotWork) {
  const auto expect_bad = [](const std::string& name, const std::string& cause) {
    expect_refusal("option (mayfly.cpp_namespace) = '" + name + "';",
                   "2:1: the C++ namespace \"" + name + "\" " + cause);
  };
  for (const char* name : {"a.b", "a::", "1st", "a::class", "a::mayfly_types"}) expect_bad(name, "is not a valid name");
  for (const char* name : {"std", "std::game", "mayfly", "mayfly::detail::game", "google::protobuf"}) {
    expect_bad(name, "belongs to a library");
  }
}

TEST(Refusal, GlobalNamesThatEveryProgramHas) {
  for (const std::string name : {"time", "main", "random"}) {
    expect_error(generate({{"game.proto", proto("", name + ".net")}}),
                 "game.proto:1:20: the C++ namespace \"" + name + "::net\" hides the global name " + name);
  }
  expect_error(generate({{"game.proto", proto("message FILE {}", "")}}),
               "game.proto:2:1: FILE and the global name FILE would both be FILE in C++");
  EXPECT_TRUE(generate({{"game.proto", proto("message FILE {}", "game.time")}}).succeeded);
}

TEST(Refusal, WhatIsNotProto3) {
  expect_error(generate({{"game.proto", "\nsyntax = \"proto2\";"}}),
               "game.proto:2:1: a schema's files must say syntax = \"proto3\"");
  expect_refusal("import 'google/protobuf/descriptor.proto'; message A {\ngoogle.protobuf.FileOptions x = 1; }",
                 "3:1: game.A.x has a type that is not a proto3 message");
  expect_refusal("message A {\nmayfly.EventOptions x = 1; }", "3:1: game.A.x: \".mayfly.EventOptions\" is not defined");
}

TEST(Refusal, AnImportThatNothingGenerates) {
  const Files files{{"game.proto", proto("import 'more.proto';")}, {"more.proto", proto("")}};

  expect_error(generate(files), "game.proto:2:1: nothing generates the types of more.proto; add it to the FILES");
  EXPECT_TRUE(generate(files, "game.proto --mayfly_opt=provided=more.proto").succeeded);
}

TEST(Refusal, AnUnknownOption) {
  expect_error(generate({{"game.proto", proto("")}}, "game.proto --mayfly_opt=fast"), "unknown option \"fast\"");
}

std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

TEST(Plugin, AByteOrderMarkAndCrlfChangeNothing) {
  const std::string text = "// A file.\n" + proto(R"(
// How alive it is.
//
// A path, C:\
message Health {
  option (mayfly.component).id = 1001;
  /* Two
   * lines. */
  int32 current = 1;  // Trailing.
})");
  const Outcome clean = generate({{"game.proto", text}});
  ASSERT_TRUE(clean.succeeded) << clean.errors;
  EXPECT_NE(clean.generated.at("game.mayfly.h").find("/// How alive it is.\n///\n"), std::string::npos);

  EXPECT_EQ(generate({{"game.proto", as_saved_on_windows(text)}}).generated, clean.generated);
  expect_error(generate({{"game.proto", as_saved_on_windows(proto("\n" + event("A", "id: 1")))}}),
               "game.proto:3:1: game.A is an event");
}

TEST(Plugin, TheOrderOfFilesChangesNothing) {
  const Files files{{"a.proto", proto(health)}, {"b.proto", proto("message B {}", "other")}};
  const Outcome forwards = generate(files, "a.proto b.proto");
  ASSERT_EQ(forwards.generated.size(), 5U) << forwards.errors;

  EXPECT_EQ(generate(files, "b.proto a.proto").generated, forwards.generated);
}

TEST(CSharpGenerator, NamesThatWouldClashAreRefused) {
  const auto expect_clash = [](const std::string& declarations, const std::string& error,
                               const std::string& package = "game") {
    expect_error(generate({{"game.proto", proto(declarations, package)}}, "--mayfly_opt=language=csharp game.proto"),
                 "game.proto:" + error);
  };
  expect_clash("message A { int32 a_case = 1; oneof a { int32 b = 2; } }",
               "2:31: game.A.a and game.A.a_case would both be Game.A.ACase in C#");
  expect_clash("message NetSchema {}", "2:1: game.NetSchema and the schema's class would both be Game.NetSchema in C#");
  expect_clash("", "1:20: the C# namespace \"System\" belongs to a library", "system");
  expect_clash("option csharp_namespace = \"A..B\";", "1:20: the C# namespace");
}

TEST(CSharpGenerator, ACommentStaysAComment) {
  const Outcome outcome = generate({{"game.proto", proto("// <b> & \xE2\x80\xA8 class Evil {}\n" + health)}},
                                   "--mayfly_opt=language=csharp game.proto");
  ASSERT_TRUE(outcome.succeeded) << outcome.errors;
  EXPECT_NE(outcome.generated.at("game.mayfly.cs").find("/// <summary>&lt;b&gt; &amp; class Evil {}</summary>"),
            std::string::npos);
  EXPECT_TRUE(outcome.generated.contains("NetSchema.cs"));
}

}  // namespace
}  // namespace mayfly::test
