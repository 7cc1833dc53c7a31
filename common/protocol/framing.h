#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mayfly::detail {

enum class MessageKind : std::uint8_t {
  Heartbeat = 1,
  Hello,
  Welcome,
  Ready,
  Goodbye,
  Tick,
  PeerFrame,
  Pulse,
  Resumed,
  Records,
  RoomReply
};

/// These messages belong to the session, and are delivered exactly once across reconnects. Others belong to one link.
constexpr bool outlives_link(MessageKind kind) { return kind == MessageKind::Tick || kind == MessageKind::PeerFrame; }

/// The first bytes in each direction, so that another protocol is rejected at once.
inline constexpr std::string_view preamble = "MFLY";

/// The kind, and the body's length as a varint.
struct MessageHeader {
  enum class State : std::uint8_t { Incomplete, Malformed, Whole };
  using Buffer = std::array<std::uint8_t, 1 + 10>;

  /// Reads the header of the first message in `bytes`.
  static MessageHeader read(std::string_view bytes);
  /// The result points into `buffer`.
  static std::string_view write(MessageKind kind, std::size_t body_size, Buffer& buffer);

  State state = State::Incomplete;
  MessageKind kind{};
  std::size_t size = 0;
  std::uint64_t body_size = 0;
};

/// Describes the complete messages at the start of a buffer.
struct InputSummary {
  std::size_t whole_bytes = 0;
  /// The bytes of messages for which outlives_link() is true.
  std::size_t session_bytes = 0;
  bool has_goodbye = false;
};

InputSummary summarize_input(std::string_view bytes);

}  // namespace mayfly::detail
