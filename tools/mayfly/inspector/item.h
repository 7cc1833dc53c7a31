#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/capture.pb.h"

namespace mayfly::tool {

/// One thing that happened in a tick. Its value is put into words only if it is looked at.
struct Item {
  /// In the feed's order, where the rare come before the many.
  enum class Kind : std::uint8_t {
    Connected,
    Disconnected,
    Mark,
    CommandRequests,
    CommandResponses,
    AuthorityChanges,
    ReceivedEvents,
    EntityAdded,
    EntityRemoved,
    ComponentAdded,
    ComponentRemoved,
    ReceivedUpdates,
  };
  static constexpr auto kind_names = std::to_array<std::string_view>(
      {"Connected", "Disconnected", "Mark", "CommandRequests", "CommandResponses", "AuthorityChanges", "ReceivedEvents",
       "EntityAdded", "EntityRemoved", "ComponentAdded", "ComponentRemoved", "ReceivedUpdates"});

  Kind kind{};
  std::uint64_t entity = 0;
  std::uint32_t component = 0;
  /// Of the event or the command, or a row's place.
  std::uint32_t id = 0;
  /// The client, the caller or the sender.
  std::uint64_t peer = 0;
  std::uint64_t request = 0;
  /// A reason, a status or a state of authority.
  std::uint32_t code = 0;
  /// A payload, a message or a removed component's last value.
  std::string bytes{};
  /// Where `peer` cannot say, as for the caller in a client's capture.
  std::string name{};
};

/// Adds all that a record tells of, apart from marks and changes to the world. `tick` is the one that it holds; without
/// a server's, its events are left out. False means that the record is malformed.
[[nodiscard]] bool add_items(const capture::Record& record, const wire::Tick& tick, std::vector<Item>& items);

Item request_of(const capture::Call& call, std::uint64_t caller);

}  // namespace mayfly::tool
