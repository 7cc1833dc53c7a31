#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/link.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

/// What a client asks the server to send.
enum class Feed : std::uint8_t {
  Ticks,
  TicksAndDatagrams,
  /// The records of a capture, for the inspector.
  Records,
};

/// The members from `timeout` on mean what they do in ClientOptions.
struct SessionOptions {
  Feed feed = Feed::TicksAndDatagrams;
  /// If false, a session tracks only authority, commands and acknowledgements, so one process can run thousands.
  bool keeps_rows = true;
  /// Acknowledges each handover at once, for a client that has no final writes to make.
  bool releases_authority = false;

  Duration timeout = std::chrono::seconds{10};
  Duration reconnect_for{};
  std::size_t max_message_bytes = std::size_t{256} << 20U;
  std::size_t max_unread_bytes = std::size_t{16} << 20U;
  std::size_t max_unacknowledged_bytes = std::size_t{16} << 20U;
  std::size_t max_list_entries = std::size_t{1} << 22U;
  std::size_t max_world_bytes = std::size_t{2} << 30U;
};

/// What a client tells the server's authenticator, and asks of a room host.
struct Credentials {
  std::string join_payload{};
  std::string token{};
  std::optional<wire::RoomRequest> room{};
};

/// The I/O and the cryptography that a session needs, which its owner supplies.
struct Transport {
  /// Starts connecting to one of the server's URLs. A failure is reported later, in Link::end.
  std::function<std::shared_ptr<Link>(std::size_t url_index)> open_link;
  /// The URLs are tried in order.
  std::size_t url_count = 1;
  /// The HMAC that proves a resume attempt; docs/wire.md defines it. Needed only with `reconnect_for`.
  std::function<std::string(std::string_view resume_key, std::uint64_t attempt)> prove{};
  /// The transport to another host of the same cluster, or why the client must not go there.
  std::function<Result<Transport>(std::string_view url_list)> redirect{};
};

}  // namespace mayfly::detail
