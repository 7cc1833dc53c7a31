#include "json/schema_files.h"

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <gtest/gtest.h>

#include "support/scratch_folder.h"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using google::protobuf::FileDescriptorSet;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class SchemaFiles : public ::testing::Test {
 protected:
  /// The names of the components, or the error.
  static std::string load(const detail::SchemaFiles& files) {
    const auto model = load_schema(files);
    if (!model) return model.error().message;
    std::string names;
    for (const detail::ComponentType& component : (*model)->components()) {
      if (component.id == 1 || component.id >= 1000) names += component.name + " ";
    }
    return names;
  }

  static std::string component(const std::string& name, int id, const std::string& fields = "") {
    return "message " + name + " { option (mayfly.component).id = " + std::to_string(id) + "; " + fields + " }\n";
  }

  FileDescriptorSet set_of(const std::string& declarations) const {
    FileDescriptorSet set;
    EXPECT_TRUE(set.ParseFromString(
        detail::load_schema({{folder.write_proto("src/a.proto", declarations)}}).value()->descriptors()));
    return set;
  }

  ScratchFolder folder;
};

TEST_F(SchemaFiles, MayflysFilesAndTheWellKnownTypesNeedNoPath) {
  folder.write("mayfly/standard.proto", "an older copy, which is not even read");
  const std::string path = folder.write_proto(
      "a.proto", "import 'mayfly/standard.proto'; import 'google/protobuf/timestamp.proto';" +
                     component("A", 1000, "mayfly.Vec3 at = 1; google.protobuf.Timestamp born = 2;"));

  EXPECT_EQ(load({{path}}), "mayfly.Position game.A ");
}

TEST_F(SchemaFiles, ImportsAreFoundBesideTheSourcesAndInTheDirectoriesGiven) {
  folder.write_proto("game/a.proto", "import 'parts/b.proto'; import 'c.proto';" + component("A", 1000));
  folder.write_proto("game/parts/b.proto", component("B", 1001));
  folder.write_proto("library/c.proto", component("C", 1002));
  const std::string all = "mayfly.Position game.A game.B game.C ";

  EXPECT_EQ(load({{"game/a.proto"}, {"library"}}), all);
  EXPECT_EQ(load({{"./game/parts/b.proto", "library/../game/a.proto", "game/a.proto"}, {"library/"}}), all);
  EXPECT_THAT(load({{"game/a.proto"}}), StartsWith("c.proto: not found; name its directory with -I"));
  EXPECT_THAT(load({{"game/a.proto"}}), HasSubstr("\ngame/a.proto:2:25: Import \"c.proto\""));
}

TEST_F(SchemaFiles, ASourcesExtensionMayBeInAnyCase) {
  const std::string lower = load({{folder.write_proto("lower.proto", component("A", 1001))}});
  EXPECT_THAT(lower, ::testing::HasSubstr("game.A"));
  EXPECT_EQ(load({{folder.write_proto("GAME.PROTO", component("A", 1001))}}), lower);
}

TEST_F(SchemaFiles, TwoSourcesOfOneNameAreNotTakenForOne) {
  const std::vector paths{folder.write_proto("x/a.proto", component("A", 1000)),
                          folder.write_proto("y/a.proto", component("B", 1001))};

  EXPECT_THAT(load({paths}), HasSubstr("x/a.proto is also imported as \"a.proto\""));
  EXPECT_EQ(load({paths, {"."}}), "mayfly.Position game.A game.B ");
}

TEST_F(SchemaFiles, ADescriptorSetGetsThisBuildsStandardFile) {
  FileDescriptorSet set = set_of("import 'mayfly/standard.proto';" + component("A", 1000, "mayfly.Vec3 at = 1;"));
  set.mutable_file(0)->Clear();
  set.mutable_file(0)->set_name("mayfly/standard.proto");
  folder.write("old.pb", set.SerializeAsString());
  set.mutable_file()->DeleteSubrange(0, 1);
  folder.write("bare.pb", set.SerializeAsString());

  EXPECT_EQ(load({{"old.pb"}}), "mayfly.Position game.A ");
  EXPECT_EQ(load({{"bare.pb", "old.pb", folder.write_proto("b.proto", "import 'a.proto';" + component("B", 1001))}}),
            "mayfly.Position game.A game.B ");
}

TEST_F(SchemaFiles, TwoSetsMayNotDisagreeAboutAFile) {
  folder.write("1.pb", set_of(component("A", 1000)).SerializeAsString());
  folder.write("2.pb", set_of(component("A", 1001)).SerializeAsString());

  EXPECT_EQ(load({{"1.pb", "2.pb"}}), "2.pb: its a.proto clashes with a file that came before");
}

TEST_F(SchemaFiles, AMistakeNamesItsPlace) {
  const auto with = [&](const std::string& text) { return load({{folder.write_proto("src/a.proto", text)}}); };

  EXPECT_EQ(with("message A { int32 x = 1 }"), "src/a.proto:2:25: Expected \";\".");
  EXPECT_EQ(with("message A { Nothing x = 1; }"), "src/a.proto:2:13: \"Nothing\" is not defined.");
  EXPECT_EQ(with(component("A", 1000) + component("B", 1000)),
            "src/a.proto:3:1: game.B has component id 1000, as does game.A");
}

TEST_F(SchemaFiles, AFileThatIsNotASchemaIsNamed) {
  EXPECT_EQ(load({{"absent.proto"}}), "absent.proto: No such file or directory");
  EXPECT_EQ(load({{"."}}), ".: Is a directory");
  EXPECT_EQ(load({{}, {"absent"}}), "absent: no such directory");
  EXPECT_THAT(load({{folder.write("empty.pb", "")}}), StartsWith("empty.pb: this is not a descriptor set"));
  EXPECT_THAT(load({{folder.write_proto("a.txt", "")}}), StartsWith("a.txt: this is not a descriptor set"));
  EXPECT_THAT(load({{folder.write("wide.proto", "\xFF\xFEs\0y\0"s)}}), StartsWith("wide.proto:1:1: this is UTF-16"));
  EXPECT_THAT(load({{folder.write("old.proto", "syntax = 'proto2';")}}),
              StartsWith("old.proto: a schema's files must"));
}

TEST_F(SchemaFiles, AByteOrderMarkAndCrlfChangeNothing) {
  const auto descriptors = [&](const std::string& text) {
    return detail::load_schema({{folder.write("a.proto", text)}}).value()->descriptors();
  };

  EXPECT_EQ(descriptors("\xEF\xBB\xBFsyntax = 'proto3';\r\nmessage A {}\r\n"),
            descriptors("syntax = 'proto3';\nmessage A {}\n"));
}

}  // namespace
}  // namespace mayfly::test
