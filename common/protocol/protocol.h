#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "mayfly/core/connection.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

inline constexpr std::uint32_t protocol_version = 2;
inline constexpr std::uint32_t oldest_protocol_version = 2;

/// A client's keeper must be able to send a few heartbeats within the shortest timeout.
inline constexpr Duration keep_alive_period = std::chrono::milliseconds{100};
inline constexpr Duration shortest_timeout = 5 * keep_alive_period;
inline constexpr Duration longest_timeout = std::chrono::hours{24};

/// A worker shows this often that its game is stepping, which heartbeats do not.
inline constexpr Duration pulse_period = std::chrono::milliseconds{200};

/// Probes that follow each other sooner get no echo.
inline constexpr Duration shortest_probe_period = std::chrono::milliseconds{200};

/// The limit for Hello, and for all else that a client sends before it is let in.
inline constexpr std::size_t max_handshake_bytes = std::size_t{80} * 1024;
inline constexpr std::size_t max_token_bytes = std::size_t{16} * 1024;

/// Protobuf counts bytes in an int.
inline constexpr std::size_t max_parsable_bytes = std::size_t{1} << 30U;

inline Disconnected client_left() { return {DisconnectReason::ClientLeft, "the client left"}; }
inline Disconnected server_shut_down() { return {DisconnectReason::ServerShutDown, "the server shut down"}; }

}  // namespace mayfly::detail
