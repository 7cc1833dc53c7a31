// The parts that a Windows build lacks say so.

#include "mayfly/rooms.h"
#include "mayfly/store.h"
#include "support/keys.h"
#include "support/story.h"

namespace mayfly {
namespace {

TEST(LeftOut, Quic) {
  const Keys keys;
  Server server{game::schema(), keys.over("quic", {.logger = Log::silent()})};
  EXPECT_THAT(server.listen().error().message, HasSubstr("built without quic://"));
}

TEST(LeftOut, PostgreSql) {
  Rig rig{game::schema()};
  EXPECT_THAT(open_store(rig.server(), {.file = "postgresql://127.0.0.1:1/game"}).error().message,
              HasSubstr("built without PostgreSQL"));
}

TEST(LeftOut, Clusters) {
  HostingOptions options;
  options.server = {.url = "tcp://127.0.0.1:0", .logger = Log::silent()};
  options.rooms.cluster.url = "nats://127.0.0.1:1";
  options.store.file = "postgresql://127.0.0.1:1/game";
  RoomHost host{game::schema(), {{.name = "match"}}, options};
  EXPECT_THAT(host.listen().error().message, HasSubstr("this Mayfly was built without"));
}

}  // namespace
}  // namespace mayfly
