#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/capture.pb.h"
#include "recording.h"

namespace mayfly::tool {

/// One thing that happened in a tick. The value is converted to JSON only on request.
struct Item {
  /// In the feed's order: rare kinds before frequent ones.
  enum class Kind : std::uint8_t {
    Connected,
    Disconnected,
    Mark,
    CommandRequests,
    CommandResponses,
    Corrections,
    AuthorityChanges,
    ReceivedEvents,
    EntityAdded,
    EntityRemoved,
    ComponentAdded,
    ComponentRemoved,
    ReceivedUpdates,
  };
  static constexpr auto kind_names = std::to_array<std::string_view>(
      {"Connected", "Disconnected", "Mark", "CommandRequests", "CommandResponses", "Corrections", "AuthorityChanges",
       "ReceivedEvents", "EntityAdded", "EntityRemoved", "ComponentAdded", "ComponentRemoved", "ReceivedUpdates"});

  [[nodiscard]] bool is_command() const { return kind == Kind::CommandRequests || kind == Kind::CommandResponses; }
  [[nodiscard]] std::string_view kind_name() const { return kind_names.at(static_cast<std::size_t>(kind)); }
  /// Tells the item from the others of its tick. `ordinal` counts the earlier ones of its kind, and a command needs
  /// none.
  [[nodiscard]] std::string key(std::size_t ordinal = 0) const;

  Kind kind{};
  std::uint64_t entity = 0;
  std::uint32_t component = 0;
  /// The event id, the command id, or the row's place.
  std::uint32_t id = 0;
  /// The client, the caller or the sender.
  std::uint64_t peer = 0;
  std::uint64_t request = 0;
  /// A reason, a status, an authority state or a count of corrections.
  std::uint32_t code = 0;
  /// A payload, a message or a removed component's last value.
  std::string bytes{};
  /// The peer's name if `peer` does not identify it, such as a caller in a client's capture.
  std::string name{};
};

/// Adds a record's items, except marks and world changes. `tick` is the record's parsed tick. If a server's tick is not
/// supplied, its events are omitted. With a `client` of a server's capture, it adds only that client's items, and
/// every command. Returns false if the record is malformed.
[[nodiscard]] bool add_items(const Recording& recording, std::uint64_t client, const capture::Record& record,
                             const wire::Tick& tick, std::vector<Item>& items);

Item request_of(const capture::Call& call, std::uint64_t caller);

}  // namespace mayfly::tool
