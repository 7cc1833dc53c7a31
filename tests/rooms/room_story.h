#pragma once

#include <optional>

#include "mayfly/room_rig.h"
#include "support/scratch_folder.h"
#include "support/story.h"

namespace mayfly {

using ::testing::SizeIs;

inline std::vector<std::string> names_of(const std::vector<RoomInfo>& rooms) {
  std::vector<std::string> names;
  names.reserve(rooms.size());
  for (const RoomInfo& room : rooms) names.push_back(room.name);
  return names;
}

/// A room host on virtual time. Change `types` and `options`, and then call start().
class RoomStory : public ::testing::Test {
 protected:
  RoomStory() {
    options.dev = true;
    options.server.logger = log.logger();
  }

  void start() {
    rig.reset();
    rig.emplace(game::schema(), types, options);
  }

  Client& join(const std::string& name, RoomRequest room) { return rig->join(std::move(room), {.join_payload = name}); }
  /// A client that is in no room.
  Client& add(const std::string& name) { return rig->add_client({.join_payload = name}); }

  /// Returns why the client did not get in, or nothing if it did.
  std::optional<Disconnected> try_to_join(Client& client, const auto& room) {
    EXPECT_TRUE(client.join(room));
    const Tape<Disconnected> ends(client);
    EXPECT_TRUE(rig->run_until([&] { return client.synchronized() || client.state() == ClientState::Disconnected; }));
    return client.synchronized() ? std::nullopt : std::optional(ends.seen.back());
  }

  void expect_refusal(const std::string& name, const RoomRequest& room, DisconnectReason reason,
                      const std::string& text) {
    const std::optional<Disconnected> end = try_to_join(add(name), room);
    ASSERT_TRUE(end) << name << " got in";
    EXPECT_EQ(to_string(end->reason), to_string(reason));
    EXPECT_THAT(end->message, HasSubstr(text));
  }

  std::vector<RoomInfo> list(const RoomQuery& query = {}) {
    return rig->wait_for(add("lister").rooms().list(query)).value();
  }
  World& world_of(const std::string& room) { return rig->room(room)->world(); }

  static inline const RoomRequest any_match{.type = "match", .create = CreateRoom::IfNone};
  static RoomRequest named(const std::string& name) {
    return {.name = name, .type = "match", .create = CreateRoom::IfNone};
  }

  test::ScratchFolder folder;
  Log log;
  std::vector<RoomType> types{{.name = "match", .seats = 4, .spectators = 1, .empty_time = 5s},
                              {.name = "lobby", .seats = 100, .fixed_names = {"hall"}}};
  HostingOptions options;
  std::optional<testing::RoomRig> rig;
};

}  // namespace mayfly
