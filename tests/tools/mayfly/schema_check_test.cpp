#include <gtest/gtest.h>

#include <sstream>

#include "cli/subcommands.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

/// The exit status and all that was printed.
std::string check(const std::string& before, const std::string& after) {
  const test::ScratchFolder folder;
  std::ostringstream text;
  const int status = tool::check_schemas({{folder.write_proto("old/game.proto", before)}},
                                         {{folder.write_proto("new/game.proto", after)}}, text, text);
  return std::to_string(status) + " " + text.str();
}

std::string health(const std::string& fields, int id = 1001) {
  return "message Health { option (mayfly.component).id = " + std::to_string(id) + "; " + fields + " }";
}

TEST(SchemaCheck, RenamingAndAddingAreCompatible) {
  EXPECT_EQ(check(health("int32 a = 1;"), health("int32 b = 1; string c = 2;")), "0 compatible\n");
}

TEST(SchemaCheck, ListsEveryConflict) {
  EXPECT_EQ(check(health("int32 a = 1; oneof o { bool b = 2; bool c = 3; }"),
                  health("float a = 1; oneof o { bool b = 2; } oneof p { bool c = 3; }")),
            "1 incompatible\n"
            "game.Health field 1 (a) is int32 in the old schema but float in the new\n"
            "game.Health field 3 (c) shares a oneof with b in the old schema but not in the new\n");
}

TEST(SchemaCheck, NotesATypeWhoseIdHasChanged) {
  EXPECT_EQ(check(health(""), health("", 1002)),
            "0 compatible\nnote: game.Health has another id or component now, so the two versions do not share it\n");
}

TEST(SchemaCheck, ASchemaThatDoesNotLoadIsNeitherAnswer) {
  EXPECT_EQ(check(health(""), health("", 50)),
            "2 new/game.proto:2:1: game.Health has component id 50, but ids below 1000 are reserved for Mayfly\n");
}

}  // namespace
}  // namespace mayfly
