#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "mayfly/core/connection.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

inline constexpr std::uint32_t protocol_version = 3;
inline constexpr std::uint32_t oldest_protocol_version = 3;

/// A client's keep-alive thread must be able to send several heartbeats within the shortest timeout.
inline constexpr Duration keep_alive_period = std::chrono::milliseconds{100};
inline constexpr Duration shortest_timeout = 5 * keep_alive_period;
inline constexpr Duration longest_timeout = std::chrono::hours{24};

/// How often a worker sends a Pulse to show that its game is stepping, which heartbeats do not prove.
inline constexpr Duration pulse_period = std::chrono::milliseconds{200};

/// A probe that arrives sooner than this after the last echo is ignored.
inline constexpr Duration shortest_probe_period = std::chrono::milliseconds{200};

/// The size limit for Hello, and for every other message before a client is admitted.
inline constexpr std::size_t max_handshake_bytes = std::size_t{80} * 1024;
inline constexpr std::size_t max_token_bytes = std::size_t{16} * 1024;

/// Protobuf counts bytes in an int.
inline constexpr std::size_t max_parsable_bytes = std::size_t{1} << 30U;

inline Disconnected client_left() { return {DisconnectReason::ClientLeft, "the client left"}; }
inline Disconnected server_shut_down() { return {DisconnectReason::ServerShutDown, "the server shut down"}; }

}  // namespace mayfly::detail
